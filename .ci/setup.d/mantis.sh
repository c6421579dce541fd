# shellcheck shell=bash
# Installs mantis-engine, against which imported workflows are tested.

DENDRON_MANTIS_PYTHON=$(python_venv compiler/importer/testdata/mantis/requirements.txt)/bin/python
export DENDRON_MANTIS_PYTHON

# shellcheck shell=bash
# Installs denden-server, whose stubs and server the hub's tests talk to.

DENDRON_DENDEN_PYTHON=$(python_venv runtime/hub/testdata/peer/requirements.txt)/bin/python
export DENDRON_DENDEN_PYTHON

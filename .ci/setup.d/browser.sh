# shellcheck shell=bash
# Installs Chromium and its driver, for the playground's page.

if ! has chromium; then debian_packages chromium fonts-dejavu-core; fi
(cd cmd/dendron/internal/play && npm ci --no-audit --no-fund >&2)

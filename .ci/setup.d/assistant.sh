# shellcheck shell=bash
# Installs Gemini CLI, for the test of hooks in a real assistant. It is one bundle, so its version pins all of it.

install_gemini_cli() {
  local version=0.72.0
  local dir=$CI_CACHE/gemini-cli-$version
  if [[ ! -e $dir/installed ]]; then
    npm install --prefix "$dir" --no-audit --no-fund --ignore-scripts --omit optional "@google/gemini-cli@$version" >&2
    touch "$dir/installed"
  fi
  export DENDRON_GEMINI_CLI=$dir/node_modules/.bin/gemini
}

install_gemini_cli

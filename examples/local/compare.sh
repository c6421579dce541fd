#!/usr/bin/env bash
# Starts llama.cpp's server on loopback, and compares the tasks that a model completes with and without the tree.
# The arguments go to llama-server, and name the model:
#
#   examples/local/compare.sh -hf HuggingFaceTB/SmolLM2-360M-Instruct-GGUF
#   examples/local/compare.sh --model model.gguf --threads 1
#
# TEMPLATE names a chat template; leave it empty for a model whose own has tools. PORT is the server's port.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
port=${PORT:-18080}
template=${TEMPLATE-$here/tools.jinja}

if (($# == 0)) || ! command -v llama-server >/dev/null; then
  echo "usage: $0 LLAMA_SERVER_ARGUMENTS (llama-server is in conda-forge's and Homebrew's llama.cpp)" >&2
  exit 2
fi

log=$(mktemp)
llama-server --host 127.0.0.1 --port "$port" --parallel 1 --ctx-size 4096 \
  ${template:+--chat-template-file "$template"} "$@" >"$log" 2>&1 &
server=$!
trap 'kill "$server" 2>/dev/null; rm -f "$log"' EXIT

until curl --silent --fail --output /dev/null "http://127.0.0.1:$port/health"; do
  kill -0 "$server" 2>/dev/null || {
    cat "$log" >&2
    exit 1
  }
  sleep 1
done

cd "$here"
OPENAI_BASE_URL=http://127.0.0.1:$port/v1 OPENAI_API_KEY='' MODEL=openai-chat/local go run ./demo

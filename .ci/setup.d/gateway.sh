# shellcheck shell=bash
# Installs the official MCP clients, LangChain and six real MCP servers, for the gateway's tests.

install_mcp_clients() {
  local clients=$PWD/cmd/dendron/internal/serve/testdata/clients
  (cd "$clients/node" && npm ci --no-audit --no-fund && npm run --silent build) >&2
  DENDRON_MCP_NODE=$clients/node/node_modules
  # LangChain's adapters need the first major version of the Python SDK, so each has its own environment.
  DENDRON_MCP_PYTHON=$(python_venv "$clients/python/requirements.txt")/bin/python
  DENDRON_LANGCHAIN_PYTHON=$(python_venv "$clients/langchain/requirements.txt")/bin/python
  DENDRON_MCP_SERVERS=$(python_venv "$clients/servers/requirements.txt")/bin
  export DENDRON_MCP_SERVERS DENDRON_MCP_NODE DENDRON_MCP_PYTHON DENDRON_LANGCHAIN_PYTHON
}

install_mcp_clients

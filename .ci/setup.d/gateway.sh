# shellcheck shell=bash
# Installs the official MCP clients, LangChain, six real MCP servers and the conformance suite, for the gateway's tests.

install_mcp_clients() {
  local clients=$PWD/cmd/dendron/internal/serve/testdata/clients
  (cd "$clients/node" && npm ci --no-audit --no-fund && npm run --silent build) >&2
  DENDRON_MCP_NODE=$clients/node/node_modules
  # LangChain's adapters need the first major version of the Python SDK, so each has its own environment.
  DENDRON_MCP_PYTHON=$(python_venv "$clients/python/requirements.txt")/bin/python
  DENDRON_LANGCHAIN_PYTHON=$(python_venv "$clients/langchain/requirements.txt")/bin/python
  DENDRON_MCP_SERVERS=$(python_venv "$clients/servers/requirements.txt")/bin
  # The conformance suite needs Node 22.
  DENDRON_CONFORMANCE_NODE=$(command -v node)
  if (($(node -p 'parseInt(process.versions.node)') < 22)); then
    DENDRON_CONFORMANCE_NODE=$(conda_package nodejs=22)/node
  fi
  export DENDRON_CONFORMANCE_NODE DENDRON_MCP_SERVERS DENDRON_MCP_NODE DENDRON_MCP_PYTHON DENDRON_LANGCHAIN_PYTHON
}

install_mcp_clients

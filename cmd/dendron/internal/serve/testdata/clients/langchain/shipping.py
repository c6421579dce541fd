"""LangChain tools as an MCP server, which `dendronc import` can read."""

from langchain_core.tools import tool
from langchain_mcp_adapters.tools import to_fastmcp
from mcp.server.fastmcp import FastMCP


@tool
def quote(grams: int) -> str:
    """Gives the price of sending a parcel."""
    return f"{3 + grams // 500} euros"


@tool
def book(grams: int, address: str) -> str:
    """Books a courier for a parcel."""
    return f"{grams} g will go to {address}"


if __name__ == "__main__":
    FastMCP("shipping", tools=[to_fastmcp(quote), to_fastmcp(book)]).run()

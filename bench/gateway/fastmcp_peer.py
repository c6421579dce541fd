"""FastMCP's proxy in front of a command, on standard input and output or on a port.

Usage: fastmcp_peer.py PORT_OR_0 COMMAND [ARG...]
"""

import asyncio
import sys

from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from fastmcp.server import create_proxy


async def main(port: int, command: str, args: list[str]) -> None:
    # A client that is connected already is the proxy's fastest form: it keeps one session for all calls.
    async with Client(StdioTransport(command, args)) as upstream:
        proxy = create_proxy(upstream)
        if port:
            await proxy.run_async(
                "http",
                show_banner=False,
                log_level="error",
                host="127.0.0.1",
                port=port,
            )
        else:
            await proxy.run_async("stdio", show_banner=False, log_level="error")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]), sys.argv[2], sys.argv[3:]))

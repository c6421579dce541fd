"""Makes the calls of a plan on standard input with the official Python client, and prints a report.

It approves whatever it is asked.
"""

import asyncio
import json
import sys
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import ElicitRequestParams, ElicitResult, TextContent


async def drive(plan: dict[str, Any]) -> dict[str, Any]:
    asked: list[str] = []

    async def approve(context: object, params: ElicitRequestParams) -> ElicitResult:
        asked.append(params.message)
        return ElicitResult(action="accept", content={})

    command, *args = plan["command"]
    target = plan["url"] or StdioServerParameters(command=command, args=args, env=plan["env"])
    mode = "legacy" if plan["version"] < "2026-07-28" else "auto"
    async with Client(target, mode=mode, elicitation_callback=approve) as client:
        if client.protocol_version != plan["version"]:
            sys.exit(f"the server chose {client.protocol_version}")
        tools = [tool.name for tool in (await client.list_tools()).tools]
        results = []
        for call in plan["calls"]:
            result = await client.call_tool(call["name"], call["arguments"])
            text = "\n".join(b.text if isinstance(b, TextContent) else f"<{b.type}>" for b in result.content)
            structured = result.structured_content is not None
            results.append({"failed": result.is_error, "text": text, "structured": structured})
    return {"tools": tools, "asked": asked, "results": results}


if __name__ == "__main__":
    print(json.dumps(asyncio.run(drive(json.load(sys.stdin)))))

"""Runs each {"workflow", "input"} on standard input under mantis-engine, and prints its events as one line."""

import asyncio
import json
import sys
from typing import Any

from mantis import WorkflowRuntime  # type: ignore[import-untyped]


class Shout:
    async def run(self, node: Any, inputs: dict[str, Any], ctx: Any) -> dict[str, Any]:
        return {"result": inputs.get("text", "").upper() + inputs.get("suffix", "")}


class Measure:
    async def run(self, node: Any, inputs: dict[str, Any], ctx: Any) -> dict[str, Any]:
        text = inputs.get("text", "")
        if not isinstance(text, str):
            text = json.dumps(text, separators=(",", ":"), ensure_ascii=False)
        return {"size": len(text), "parity": ["even", "odd"][len(text) % 2]}


async def main() -> None:
    runtime = WorkflowRuntime(runners={"shout": Shout(), "measure": Measure()})
    for line in sys.stdin:
        case = json.loads(line)
        events = runtime.execute(case["workflow"], case["input"])
        print(json.dumps([event async for event in events]))


asyncio.run(main())

"""Times whole runs of an acorn agent against a local server.

Usage: acorn_peer.py CATALOG URL MODEL SYSTEM STEPS. Prints the median seconds of a run.
"""

import asyncio
import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from acorn import Module  # type: ignore[import-untyped]
from pydantic import BaseModel

JSON_TYPES: dict[str, dict[str, Any]] = {
    "string": {"type": "string"},
    "int": {"type": "integer"},
    "float": {"type": "number"},
    "bool": {"type": "boolean"},
    "[]string": {"type": "array", "items": {"type": "string"}},
}


class Input(BaseModel):
    message: str


class Output(BaseModel):
    text: str


def make_tool(spec: dict[str, Any]) -> Callable[..., object]:
    """Attaches the schema once, as acorn's own decorator does."""

    def run(**_: object) -> object:
        return {"id": "RESULT-ID", "count": 1, "ok": True}

    params = spec["Params"]
    properties = {
        p["Name"]: JSON_TYPES[p["Type"]] | {"description": p["Description"]}
        for p in params
    }
    required = [p["Name"] for p in params if not p["Optional"]]
    schema = {"type": "object", "properties": properties, "required": required}
    function = {
        "name": spec["Name"],
        "description": spec["Description"],
        "parameters": schema,
    }
    run.__name__ = spec["Name"]
    run.__dict__["_tool_schema"] = {"type": "function", "function": function}
    return run


async def main(catalog: str, url: str, name: str, system: str, steps: str) -> None:
    specs = json.loads(await asyncio.to_thread(Path(catalog).read_text))
    settings = {
        "model": {"id": f"openai/{name}", "api_base": url, "api_key": "unused"},
        "system_prompt": system,
        "initial_input": Input,
        "final_output": Output,
        "max_steps": int(steps) + 1,
        "tools": [make_tool(spec) for spec in specs],
    }
    worker_class = type("Worker", (Module,), settings)
    times = []
    for _ in range(1 + max(3, 100 // int(steps))):
        worker = worker_class()
        start = time.perf_counter()
        output = await worker(message="Work.")
        times.append(time.perf_counter() - start)
        if output.text != "done":
            sys.exit(f"a run ended with {output!r}")
    print(statistics.median(times[1:]))  # the first run warms it up


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))

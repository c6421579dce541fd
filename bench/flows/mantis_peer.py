"""Prints the seconds that mantis-engine takes to run a graph: mantis_peer.py chain|fan NODES."""

import asyncio
import statistics
import sys
import time
from typing import Any

from mantis import WorkflowRuntime  # type: ignore[import-untyped]


class Inc:
    async def run(self, node: Any, inputs: dict[str, Any], ctx: Any) -> dict[str, Any]:
        return {"n": inputs["n"] + 1}


def workflow(shape: str, size: int) -> dict[str, Any]:
    names = [f"n{i}" for i in range(size)]
    if shape == "chain":
        pairs = list(zip(["start", *names], [*names, "end"], strict=True))
    else:
        pairs = [("start", n) for n in names] + [(n, "end") for n in names]
    functions = {"start": "startnode", "end": "endnode"} | dict.fromkeys(names, "inc")
    return {
        "nodes": [{"id": n, "data": {"functionId": f}} for n, f in functions.items()],
        "edges": [
            {"source": a, "sourceHandle": "n", "target": b, "targetHandle": "n"}
            for a, b in pairs
        ],
    }


async def main(shape: str, size: int) -> None:
    runtime, graph = WorkflowRuntime(runners={"inc": Inc()}), workflow(shape, size)
    times: list[float] = []
    while sum(times) < 0.5:
        start = time.perf_counter()
        result: object = await runtime.execute_collect(graph, {"n": 0})
        times.append(time.perf_counter() - start)
        assert result == str(size if shape == "chain" else [1] * size)
    print(statistics.median(times))


asyncio.run(main(sys.argv[1], int(sys.argv[2])))

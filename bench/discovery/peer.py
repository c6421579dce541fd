"""Times dendron-ai's discovery calls on the tree in the file that is named, and prints JSON."""

import json
import statistics
import sys
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dendron import (  # type: ignore[import-not-found,import-untyped,unused-ignore]
    Dendron,
    ToolDefinition,
    ToolParameter,
    TransitionCondition,
)


def definition(tool: dict[str, Any]) -> Any:
    parameters = {
        p["Name"]: ToolParameter(
            name=p["Name"],
            type=p["Type"],
            description=p["Description"],
            required=not p["Optional"],
        )
        for p in tool["Params"]
    }
    return ToolDefinition(
        name=tool["Name"],
        description=tool["Description"],
        parameters=parameters,
        tags=[tool["Tag"]],
    )


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text())
    tools, inputs, query = job["Tools"], job["Inputs"], job["Query"]
    tree = Dendron(
        name="all",
        root_tool=definition(tools[0]),
        discovery_instructions="Start at the top.",
    )
    nodes = [tree.root]
    for i, tool in enumerate(tools[1:]):
        word = f"case{i % job['Fan']}"
        condition = TransitionCondition(
            description=word, condition_type="output_contains", expression=word
        )
        nodes.append(
            tree.add_node(
                nodes[i // job["Fan"]].id, definition(tool), condition=condition
            )
        )
    name, node_id, root = nodes[500].tool.name, nodes[500].id, tree.root.id
    calls: dict[str, Callable[[], Any]] = {
        "signatures of all tools": lambda: tree.export_tool_views(level=1),
        "summaries of all tools": lambda: tree.export_tool_views(level=2),
        "schemas of all tools": lambda: tree.export_tool_views(level=3),
        "inspect one tool": lambda: [tree.inspect_tool(name)],
        "look up by name": lambda: [tree.find_by_name(name)],
        "look up by id": lambda: [tree.find_by_id(node_id)],
        "look up by tag": lambda: tree.find_by_tag("order"),
        "look up by parameter": lambda: tree.find_by_input_param("limit"),
        "runnable with the inputs": lambda: tree.get_actionable_tools(inputs),
        "reachable in 2 hops": lambda: tree.get_reachable_tools(root, max_hops=2),
        "search": lambda: tree.retrieve_tools(query, top_k=5),
        "search by inputs and tag": lambda: tree.search(
            query, required_inputs=inputs, tags=["order"]
        ),
        "breadth first": tree.search_bfs,
        "depth first": tree.search_dfs,
        "suggested tool": lambda: [tree.suggest_next_tool(root, "case5")],
        "most used tools": lambda: tree.get_frequently_accessed_tools(5),
    }
    figures = {}
    for label, call in calls.items():
        timer = timeit.Timer(call, timer=time.process_time)
        number = max(1, int(0.01 / min(timer.repeat(3, 1))))
        figures[label] = {
            "Seconds": statistics.median(timer.repeat(9, number)) / number,
            "Found": len(call()),
        }
    json.dump(figures, sys.stdout)


if __name__ == "__main__":
    main()

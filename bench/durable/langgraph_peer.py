"""Times LangGraph graphs that flush each checkpoint to SQLite before they go on.

Usage: langgraph_peer.py DATABASE chain|fan STEPS RUNS. Prints the steps per second.
"""

import operator
import sys
import time
from typing import Annotated, TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph


class State(TypedDict):
    n: Annotated[int, operator.add]


def inc(state: State) -> State:
    return {"n": 1}


def main() -> None:
    shape, steps, runs = sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
    builder = StateGraph(State)
    for i in range(steps):
        builder.add_node(f"n{i}", inc)
        builder.add_edge(f"n{i - 1}" if shape == "chain" and i else START, f"n{i}")
        if shape == "fan" or i == steps - 1:
            builder.add_edge(f"n{i}", END)
    with SqliteSaver.from_conn_string(sys.argv[1]) as saver:
        saver.conn.execute("PRAGMA synchronous = FULL")
        graph = builder.compile(checkpointer=saver)

        def run(thread: int) -> None:
            result = graph.invoke(
                State(n=0),
                {
                    "configurable": {"thread_id": str(thread)},
                    "recursion_limit": steps + 1,
                },
                durability="sync",
            )
            if result["n"] != steps:
                sys.exit(f"the graph gave {result}")

        run(-1)
        start = time.perf_counter()
        for thread in range(runs):
            run(thread)
        print(steps * runs / (time.perf_counter() - start))


if __name__ == "__main__":
    main()

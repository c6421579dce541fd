"""Times a one-node LangGraph graph that checkpoints to SQLite before it answers.

Usage: langgraph_peer.py DATABASE THREADS CALLS. Prints the seconds that a call takes.
"""

import sys
import time
from typing import TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph


class State(TypedDict):
    result: str


def pay(state: State) -> State:
    return {"result": "paid"}


def main() -> None:
    threads, calls = int(sys.argv[2]), int(sys.argv[3])
    builder = StateGraph(State)
    builder.add_node("pay", pay)
    builder.add_edge(START, "pay")
    builder.add_edge("pay", END)
    with SqliteSaver.from_conn_string(sys.argv[1]) as saver:
        saver.conn.execute("PRAGMA synchronous = FULL")
        graph = builder.compile(checkpointer=saver)

        def call(thread: int) -> None:
            graph.invoke(
                State(result=""),
                {"configurable": {"thread_id": str(thread)}},
                durability="sync",
            )

        call(-1)
        start = time.perf_counter()
        for thread in range(threads):
            for _ in range(calls):
                call(thread)
        print((time.perf_counter() - start) / (threads * calls))


if __name__ == "__main__":
    main()

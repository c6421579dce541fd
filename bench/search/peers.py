"""Ranks or times with one peer.

Usage: python peers.py rank|time PEER JOB_FILE VECTOR_CACHE. The job holds tools and queries whose identifiers are
already split into words. The output is JSON: the places of the ten best tools for each query, or CPU seconds a query.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypedDict

import bm25s  # type: ignore[import-untyped]
import numpy as np
import Stemmer  # type: ignore[import-not-found]
from dendron import DendronNode, ToolDefinition, ToolParameter
from dendron.retriever import DendronRetriever
from minilm import Model

K = 10
Search = Callable[[str], list[int]]


class Param(TypedDict):
    name: str
    description: str


class Tool(TypedDict):
    name: str
    description: str
    params: list[Param]
    text: str


def with_bm25s(tools: list[Tool], backend: str) -> Search:
    options = {
        "stopwords": "en_plus",
        "stemmer": Stemmer.Stemmer("english"),
        "show_progress": False,
    }
    index = bm25s.BM25(backend=backend)
    index.index(
        bm25s.tokenize([tool["text"] for tool in tools], **options), show_progress=False
    )

    def search(query: str) -> list[int]:
        found, scores = index.retrieve(
            bm25s.tokenize(query, return_ids=False, **options), k=K, show_progress=False
        )
        return list(map(int, found[0][scores[0] > 0]))

    return search


def with_dendron_ai(tools: list[Tool], timed: bool) -> Search:
    retriever: Any = DendronRetriever()
    for place, tool in enumerate(tools):
        params = {
            p["name"]: ToolParameter(p["name"], description=p["description"])
            for p in tool["params"]
        }
        retriever.index_node(
            DendronNode(
                ToolDefinition(tool["name"], tool["description"], params), str(place)
            )
        )
    if not timed:  # It weighs every tool again for each query. Remembering the weights changes no ranking.
        weigh = retriever._compute_tf_idf_vector
        known = {
            id(tokens): weigh(tokens) for tokens in retriever._tokenized_docs.values()
        }
        retriever._compute_tf_idf_vector = lambda tokens: (
            known.get(id(tokens)) or weigh(tokens)
        )
    return lambda query: [
        int(result.node.id) for result in retriever.retrieve(query, top_k=K)
    ]


def with_dense(tools: list[Tool], queries: list[str], cache: str) -> Search:
    model = Model(cache)
    vectors = np.array(
        [np.frombuffer(v, "<f4") for v in model.embed([tool["text"] for tool in tools])]
    )
    asked = dict(zip(queries, model.embed(queries), strict=True))
    return lambda query: list(
        map(int, np.argsort(-(vectors @ np.frombuffer(asked[query], "<f4")))[:K])
    )


def seconds_per_query(search: Search, queries: list[str]) -> float:
    search(queries[0])
    passes: list[float] = []
    while len(passes) < 5 and sum(passes) < 3:
        start = time.process_time()
        for query in queries:
            search(query)
        passes.append(time.process_time() - start)
    return statistics.median(passes) / len(queries)


def main() -> None:
    task, peer, path, cache = sys.argv[1:]
    job = json.loads(Path(path).read_text(encoding="utf-8"))
    tools, queries = job["tools"], job["queries"]
    search = {
        "bm25s": lambda: with_bm25s(tools, "numpy"),
        "bm25s with numba": lambda: with_bm25s(tools, "numba"),
        "dendron-ai": lambda: with_dendron_ai(tools, task == "time"),
        "dense": lambda: with_dense(tools, queries, cache),
    }[peer]()
    print(
        json.dumps(
            seconds_per_query(search, queries)
            if task == "time"
            else [search(query) for query in queries]
        )
    )


if __name__ == "__main__":
    main()

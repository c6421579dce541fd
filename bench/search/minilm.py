"""Serves all-MiniLM-L6-v2 as an OpenAI-compatible embeddings endpoint on loopback.

Usage: python minilm.py CACHE_FILE [PORT]. The first line of output is the base URL.
Vectors are kept in CACHE_FILE, so each text is embedded once. The server ends when its standard input does.
"""

import base64
import json
import sqlite3
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from huggingface_hub import hf_hub_download
from tokenizers import Padding, Tokenizer, Truncation

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256  # the limit that the model's authors set
BATCH = 16


class Model:
    """The model, behind its cache."""

    def __init__(self, cache: str) -> None:
        self.tokenizer = Tokenizer.from_file(
            hf_hub_download(REPOSITORY, "tokenizer.json")
        ).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(
            hf_hub_download(REPOSITORY, "onnx/model.onnx"), options
        )
        self.cache = sqlite3.connect(cache, timeout=600, check_same_thread=False)
        self.cache.execute(
            "create table if not exists vectors (text text primary key, vector blob)"
        )

    def embed(self, texts: list[str]) -> list[bytes]:
        """Returns each text's unit vector as little-endian float32s."""
        found: dict[str, bytes] = {}
        for text in texts:
            if row := self.cache.execute(
                "select vector from vectors where text = ?", (text,)
            ).fetchone():
                found[text] = row[0]
        missing = sorted(
            set(texts) - set(found), key=len
        )  # like lengths waste little on padding
        for start in range(0, len(missing), BATCH):
            batch = missing[start : start + BATCH]
            found.update(zip(batch, self.run(batch), strict=True))
        with self.cache:
            self.cache.executemany(
                "replace into vectors values (?, ?)",
                [(text, found[text]) for text in missing],
            )
        return [found[text] for text in texts]

    def run(self, texts: list[str]) -> list[bytes]:
        """Runs the model, with the mean pooling of sentence-transformers."""
        encoded = self.tokenizer.encode_batch(
            texts, padding=Padding(), truncation=Truncation(MAX_TOKENS)
        )
        ids = np.array([e.ids for e in encoded], dtype=np.int64)
        mask = np.array([e.attention_mask for e in encoded], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": mask,
            "token_type_ids": np.zeros_like(ids),
        }
        sums = (self.session.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1)
        return [(row / np.linalg.norm(row)).astype("<f4").tobytes() for row in sums]


def main() -> None:
    model = Model(sys.argv[1])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            texts = (
                [request["input"]]
                if isinstance(request["input"], str)
                else request["input"]
            )
            packed = request.get("encoding_format") == "base64"
            data = [
                {
                    "object": "embedding",
                    "index": index,
                    "embedding": base64.b64encode(vector).decode()
                    if packed
                    else np.frombuffer(vector, "<f4").tolist(),
                }
                for index, vector in enumerate(model.embed(texts))
            ]
            body = json.dumps(
                {"object": "list", "model": request["model"], "data": data}
            ).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    server = HTTPServer(
        ("127.0.0.1", int(sys.argv[2]) if len(sys.argv) > 2 else 0), Handler
    )
    print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.stdin.read()


if __name__ == "__main__":
    main()

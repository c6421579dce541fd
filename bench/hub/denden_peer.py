"""Runs denden-server with the same argument, output and answers as serve.go runs the hub."""

import sys
import threading
from typing import Any

import denden  # type: ignore[import-untyped]
from denden.gen import denden_pb2  # type: ignore[import-untyped]


def main() -> None:
    held = int(sys.argv[1])
    everyone = threading.Barrier(max(held, 1))

    def ask(request: Any) -> Any:
        if held:
            everyone.wait()
        result = denden_pb2.AskUserResult(text=request.ask_user.question)
        return denden.ok_response(request.request_id, ask_user_result=result)

    def delegate(request: Any) -> Any:
        result = denden_pb2.DelegateResult(text=request.delegate.task.text)
        return denden.ok_response(request.request_id, delegate_result=result)

    server = denden.DenDenServer(addr="127.0.0.1:0")
    server.on_ask_user(ask)
    server.on_delegate(delegate)
    server.start()
    print(server.bound_addr, "anyone", flush=True)
    sys.stdin.read()
    server.stop(grace=0)


if __name__ == "__main__":
    main()

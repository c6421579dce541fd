"""Runs denden-server on a free port, prints its address, and serves until standard input closes."""

import sys
from typing import Any

import denden  # type: ignore[import-untyped]
from denden.gen import denden_pb2  # type: ignore[import-untyped]


def ask(request: Any) -> Any:
    answer = f"{request.ask_user.choices[-1]} for {request.trace.agent_instance_id}"
    result = denden_pb2.AskUserResult(text=answer)
    return denden.ok_response(request.request_id, ask_user_result=result)


def delegate(request: Any) -> Any:
    role, task = request.delegate.delegate_to, request.delegate.task
    if role == "boss":
        code = denden.DENY_ROLE_NOT_ALLOWED
        return denden.denied_response(request.request_id, code, "not that one")
    if role == "broken":
        raise RuntimeError("it broke")
    if task.return_format == denden_pb2.JSON:
        result = denden_pb2.DelegateResult(json=task.extra)
    else:
        result = denden_pb2.DelegateResult(text=task.text.upper())
    return denden.ok_response(request.request_id, delegate_result=result)


def main() -> None:
    server = denden.DenDenServer(addr="127.0.0.1:0")
    server.on_ask_user(ask)
    server.on_delegate(delegate)
    server.start()
    print(server.bound_addr, flush=True)
    sys.stdin.read()
    server.stop(grace=0)


if __name__ == "__main__":
    main()

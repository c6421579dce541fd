"""Sends each request on standard input with Den Den's own stubs, and prints each response. Both are JSON lines."""

import json
import os
import sys

import grpc  # type: ignore[import-untyped]
from denden.gen import denden_pb2, denden_pb2_grpc  # type: ignore[import-untyped]
from google.protobuf import json_format  # type: ignore[import-untyped]


def main() -> None:
    with grpc.insecure_channel(os.environ["DENDEN_ADDR"]) as channel:
        stub = denden_pb2_grpc.DendenStub(channel)
        for line in sys.stdin:
            request = json_format.Parse(line, denden_pb2.DenDenRequest())
            if not request.trace.agent_instance_id:
                request.trace.agent_instance_id = os.environ["DENDEN_AGENT_ID"]
            print(json.dumps(json_format.MessageToDict(stub.Send(request))))
        print("active:", stub.Status(denden_pb2.StatusRequest()).active_agents)


if __name__ == "__main__":
    main()

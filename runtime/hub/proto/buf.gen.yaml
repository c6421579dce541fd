# Run `go tool buf generate` in this folder. It is a module of its own so that only those who do have to build buf.
version: v2
plugins:
  - local: [go, tool, protoc-gen-go]
    out: ../denden
    opt: paths=source_relative
  - local: [go, tool, protoc-gen-go-grpc]
    out: ../denden
    opt: paths=source_relative

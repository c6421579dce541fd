module github.com/dendronc/dendron/runtime/model/internal/openaisdk

go 1.26.0

require (
	github.com/dendronc/dendron v0.0.0
	github.com/openai/openai-go/v3 v3.105.0
)

require (
	github.com/blevesearch/go-porterstemmer v1.0.3 // indirect
	github.com/coder/websocket v1.8.15 // indirect
	github.com/go-faster/errors v0.7.1 // indirect
	github.com/go-faster/jx v1.2.0 // indirect
	github.com/segmentio/asm v1.2.1 // indirect
	github.com/tidwall/gjson v1.20.6 // indirect
	github.com/tidwall/match v1.1.1 // indirect
	github.com/tidwall/pretty v1.3.0 // indirect
	github.com/tidwall/sjson v1.2.5 // indirect
	golang.org/x/sys v0.50.0 // indirect
)

replace github.com/dendronc/dendron => ../../../..

package runtime_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
)

// A package's rules go by the session, so a second walk does not forget what the first has read.
func ExampleSession() {
	compiled, err := compiler.Compile(`package office
		tool read_payroll() { readonly }
		tool post(text: string)
		rule post { until read_payroll else "Nothing may be posted once the payroll has been read." }`)
	if err != nil {
		log.Fatal(err)
	}
	ctx, program := context.Background(), compiled.Runtime()
	handlers := runtime.RunnerFunc(func(context.Context, runtime.Tool, json.RawMessage) (any, error) { return "ok", nil })

	session := runtime.NewSession()
	first, err := program.Start("", nil, handlers, runtime.WithSession(session))
	if err != nil {
		log.Fatal(err)
	}
	if _, err := first.Call(ctx, "read_payroll", nil); err != nil {
		log.Fatal(err)
	}
	saved, err := session.MarshalJSON()
	if err != nil {
		log.Fatal(err)
	}

	session, err = runtime.ResumeSession(saved) // in any process
	if err != nil {
		log.Fatal(err)
	}
	second, err := program.Start("", nil, handlers, runtime.WithSession(session))
	if err != nil {
		log.Fatal(err)
	}
	_, err = second.Call(ctx, "post", []byte(`{"text": "Hello"}`))
	fmt.Println(err)
	// Output:
	// post was refused: Nothing may be posted once the payroll has been read.
	// You may call: read_payroll.
}

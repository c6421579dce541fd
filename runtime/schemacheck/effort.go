package schemacheck

import (
	"errors"
	"sync"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	// checkTime is the time allowed for each MiB of a value, or part of one.
	checkTime = time.Second
	// freeVisits is how often any value may follow references, beyond once for each reference and byte.
	freeVisits = 10_000
)

// effort bounds the two things that can take the library exponential time: patterns that backtrack, and
// references, through which alternatives check the same part of a value again and again.
type effort struct {
	backtracks bool
	references int64

	checking sync.Mutex // the library hands its hooks no state, so one value is checked at a time
	deadline time.Time
	visits   int64
	allowed  int64
}

// tooSlow carries a refusal through the library, which has no way to return it.
type tooSlow string

// bound runs check on a value of so many bytes.
func (e *effort) bound(size int, check func() error) (err error) {
	if !e.backtracks && e.references == 0 {
		return check()
	}
	e.checking.Lock()
	defer e.checking.Unlock()
	e.deadline = time.Now().Add(checkTime * time.Duration(1+size>>20))
	e.visits, e.allowed = 0, freeVisits+e.references*int64(size)
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case tooSlow:
			err = errors.New(string(failure))
		default:
			panic(failure)
		}
	}()
	return check()
}

func (e *effort) late() bool { return time.Now().After(e.deadline) }

// watchReferences hooks each schema that has a reference. A format is the only hook that runs before it is followed.
func (e *effort) watchReferences(compiler *jsonschema.Compiler) {
	compiler.AssertVocabs()
	compiler.RegisterVocabulary(&jsonschema.Vocabulary{
		URL: location + "/effort",
		Compile: func(ctx *jsonschema.CompilerContext, keywords map[string]any) (jsonschema.SchemaExt, error) {
			if keywords["$ref"] != nil || keywords["$dynamicRef"] != nil || keywords["$recursiveRef"] != nil {
				e.references++
				ctx.Enqueue(nil).Format = &jsonschema.Format{Validate: e.visit}
			}
			return nil, nil
		},
	})
}

func (e *effort) visit(any) error {
	e.visits++
	if e.visits > e.allowed || e.visits > freeVisits && e.late() {
		panic(tooSlow("takes too long to check: it passes the limit on following its schema's references"))
	}
	return nil
}

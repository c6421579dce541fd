package wire

import (
	"hash/maphash"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/dendronc/dendron/runtime/model"
)

// Form is a set of ways to write a request. Conversations store it, so the values never change.
type Form uint8

// The forms. None of them bears on the gate, which checks every call however it was asked for.
const (
	textInResults Form = 1 << iota // every request has it, but those of the first release did not
	NotStrict                      // tools are declared without strict mode
	NoToolChoice                   // there is neither an allow-list nor a forced call
	NoTemperature                  // the temperature is left to the model
	NoReasoning                    // reasoning is turned off
	MarksInBlocks                  // no cache mark stands at the top level

	// dependsOnTools are the forms that one list of tools may need and another not.
	dependsOnTools = NotStrict | NoToolChoice | NoReasoning
)

// Is reports whether the request is to be written in a form.
func (r *Request) Is(form Form) bool { return r.form&form != 0 }

func (r *Request) adopt(form Form) {
	r.form |= form
	if r.Is(NoToolChoice) {
		r.Allowed, r.Force = nil, ""
	}
	if r.Is(NoTemperature) {
		r.Temperature = nil
	}
}

// Fallback is a plainer form of request, for a limit that is not published or a model that is not known.
// A request that is refused is sent again in that form. If it is then answered, later ones begin that way.
type Fallback struct {
	Form Form
	// Changes reports whether the form makes any difference to a request.
	Changes func(*Request) bool
	// Words are those by which a refusal shows that the form may help. With none, any refusal does.
	Words []string
	// Expected reports whether the model is known to need the form. It may be nil.
	Expected func(name string, request *Request) bool
}

// WithoutToolChoice is the fallback for a server that refuses an allow-list or a forced call, in any of these words.
func WithoutToolChoice(words ...string) Fallback {
	return Fallback{Form: NoToolChoice, Words: words, Changes: func(r *Request) bool { return len(r.Allowed) > 0 || r.Force != "" }}
}

// prepare puts a request in the forms that it is known to need.
func (c *Config) prepare(request *Request) {
	request.adopt(c.learned.recall(c.Name, request.Tools))
	// Signatures cover the tools, so they must stay as they were even in a process that has met no refusal.
	for i := len(request.Messages) - 1; i >= 0; i-- {
		if message := &request.Messages[i]; c.Native(message) != nil {
			request.form = request.form&^NotStrict | Form(message.Native.Form)&NotStrict
			break
		}
	}
	for _, fallback := range c.fallbacks {
		if fallback.Expected != nil && fallback.Changes(request) && fallback.Expected(c.Name, request) {
			request.adopt(fallback.Form)
		}
	}
}

// remedy returns a form that the request does not have yet and that may get past a failure, or zero.
func (c *Config) remedy(request *Request, failure *model.Error) Form {
	if failure.Status != http.StatusBadRequest && failure.Status != http.StatusUnprocessableEntity {
		return 0
	}
	message := strings.ToLower(failure.Message)
	for _, fallback := range c.fallbacks {
		named := fallback.Words == nil || slices.ContainsFunc(fallback.Words, func(word string) bool { return strings.Contains(message, word) })
		if named && !request.Is(fallback.Form) && fallback.Changes(request) {
			return fallback.Form
		}
	}
	return 0
}

// maxLearned bounds what a source remembers. To forget costs only one more refusal.
const maxLearned = 1024

// learnedForms holds the forms that the models of one source have turned out to need.
type learnedForms struct {
	mu    sync.Mutex
	seed  maphash.Seed
	forms map[learnedKey]Form
}

type learnedKey struct {
	model string
	tools uint64 // a hash of the definitions, or zero for what holds with any
}

func (l *learnedForms) recall(name string, tools []model.Tool) Form {
	l.mu.Lock()
	defer l.mu.Unlock()
	form, wasRefused := l.forms[learnedKey{name, 0}]
	if !wasRefused {
		return 0
	}
	return form | l.forms[learnedKey{name, l.hash(tools)}]
}

func (l *learnedForms) remember(name string, tools []model.Tool, form Form) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.forms == nil || len(l.forms) >= maxLearned {
		l.forms, l.seed = map[learnedKey]Form{}, maphash.MakeSeed()
	}
	l.forms[learnedKey{name, 0}] |= form &^ dependsOnTools
	l.forms[learnedKey{name, l.hash(tools)}] |= form & dependsOnTools
}

func (l *learnedForms) hash(tools []model.Tool) uint64 {
	var hash maphash.Hash
	hash.SetSeed(l.seed)
	for _, tool := range tools {
		_, _ = hash.WriteString(string(tool.Definition))
	}
	return hash.Sum64()
}

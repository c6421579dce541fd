package grammar

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

const (
	// MaxFileSize is the most bytes that a file may have.
	MaxFileSize = 64 << 20
	// MaxNesting is the deepest that brackets, list types and `each` may nest.
	MaxNesting = 5000

	// maxRetries bounds how often one declaration is parsed again without a broken item, which keeps recovery linear.
	maxRetries = 20
	// tokensPerWorker is about the least work that pays for a goroutine.
	tokensPerWorker = 2000
)

// With no lookahead, participle never retries an alternative that took a token, so parsing is linear and errors are
// exact. Contextual keywords are told apart by the (?= ) groups in the tags, which look a few tokens ahead.
var declParser = sync.OnceValue(func() *participle.Parser[Decl] {
	return participle.MustBuild[Decl](participle.Lexer(definition{}), participle.UseLookahead(0))
})

// Parse reads a file. It goes on after an error, so the file is never nil; the errors are in source order.
func Parse(source *Source) (*File, []Error) { return parse(source, nil) }

func parse(source *Source, editing *Editing) (*File, []Error) {
	file := &File{Source: source}
	if len(source.Text) > MaxFileSize {
		return file, []Error{{
			Span:    Span{Source: source},
			Message: fmt.Sprintf("the file is larger than %d MiB", MaxFileSize>>20),
			Help:    "split it into several files in the same folder",
			Limit:   true,
		}}
	}
	scanned := scan(source)
	if scanned.tooDeep != nil {
		return file, []Error{*scanned.tooDeep}
	}
	var reused []*keptDecl
	if editing != nil {
		reused = editing.reuse(scanned)
	}
	decls, errs := parsePieces(scanned, reused)
	if editing != nil {
		editing.keep(scanned, reused, decls)
	}
	file.Decls = slices.DeleteFunc(decls, func(d *Decl) bool { return d == nil })
	for _, c := range scanned.comments {
		if c.taken {
			continue
		}
		span := Span{Source: source, Start: c.start, End: c.end}
		file.Comments = append(file.Comments, span)
		if c.doc && c.trailing {
			errs = append(errs, Error{
				Span:    span,
				Message: "a /// comment goes above the item that it describes",
				Help:    "move it to a line of its own, or write // for a plain comment",
			})
		}
	}
	slices.SortStableFunc(errs, func(a, b Error) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	return file, errs
}

func parsePieces(scanned *scanner, reused []*keptDecl) ([]*Decl, []Error) {
	decls := make([]*Decl, len(scanned.pieces))
	errs := make([][]Error, len(decls))
	var next atomic.Int64
	work := func() {
		w := worker{scanner: scanned}
		for i := next.Add(1) - 1; i < int64(len(decls)); i = next.Add(1) - 1 {
			if reused != nil && reused[i] != nil {
				decls[i] = reused[i].decl
			} else {
				decls[i], errs[i] = w.decl(scanned.pieces[i])
			}
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(decls), len(scanned.tokens)/tokensPerWorker) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	for i := len(errs) - 1; i > 0; i-- {
		if scanned.pieces[i].stray && errs[i-1] != nil {
			errs[i] = nil
		}
	}
	return decls, slices.Concat(errs...)
}

// worker parses declarations, one after another, through one buffer of tokens.
type worker struct {
	*scanner
	buffer   *lexer.PeekingLexer
	capacity int
}

// salvage parses a declaration. After an error it drops the item at fault and tries again, so as to find the next.
func (w *worker) salvage(p piece) (decl *Decl, errs []Error) {
	// Past a missing bracket, items run together, and all errors but the first would only be its echo.
	echoing := false
	tokens := w.tokens[p.from:p.to]
	for try := 0; try < maxRetries && tokens != nil; try++ {
		parsed, stop, cause := w.parse(tokens)
		decl = parsed
		if decl != nil {
			break
		}
		if atSupplied := stop < len(tokens) && tokens[stop].supplied != 0; !atSupplied && !echoing {
			mistake := w.explain(tokens, stop, cause)
			errs = append(errs, mistake)
			echoing = p.unclosed != nil && mistake.Span.Start > p.unclosed.Span.Start
		}
		tokens = w.withoutItem(tokens, stop)
	}
	if p.unclosed != nil && !echoing {
		errs = append(errs, *p.unclosed)
	}
	return decl, errs
}

func (w *worker) decl(p piece) (*Decl, []Error) {
	whole := w.tokens[p.from:p.to]
	decl, errs := w.salvage(p)
	if decl == nil {
		decl = w.head(whole)
		if decl == nil {
			return nil, errs
		}
	}
	f := finisher{scanner: w.scanner, end: int(whole[len(whole)-1].end), errs: errs}
	f.finish(decl)
	decl.Broken = len(f.errs) > 0
	return decl, f.errs
}

// parse returns the declaration, or else the index of the token that stopped it and participle's error, if any.
func (w *worker) parse(tokens []token) (*Decl, int, error) {
	lex := w.load(tokens)
	decl, err := declParser().ParseFromLexer(lex, participle.AllowTrailing(true))
	if err == nil && lex.Peek().EOF() {
		return decl, 0, nil
	}
	return nil, lex.Cursor(), err
}

// load fills the buffer in place: lexer.Upgrade would grow a new slice for each declaration.
func (w *worker) load(tokens []token) *lexer.PeekingLexer {
	if len(tokens) > w.capacity {
		w.capacity = max(len(tokens), 2*w.capacity)
		// A stream never fails.
		w.buffer, _ = lexer.Upgrade(&stream{tokens: make([]token, w.capacity)})
	}
	slots := w.buffer.Range(0, lexer.RawCursor(len(tokens)+1))
	for i, t := range tokens {
		slots[i] = t.export(w.source.Text)
	}
	slots[len(tokens)] = lexer.EOFToken(lexer.Position{Offset: int(tokens[len(tokens)-1].end)})
	w.buffer.LoadCheckpoint(lexer.Checkpoint{})
	return w.buffer
}

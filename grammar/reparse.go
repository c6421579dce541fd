package grammar

// Editing parses one file again and again, and reuses each declaration that an edit has not touched.
// That moves the declaration's spans, so a File from an earlier call must not be used afterwards.
type Editing struct {
	text string
	kept map[extentOfDecl]*keptDecl
}

// extentOfDecl runs from the end of the declaration before, so that it takes in the /// comment.
type extentOfDecl struct{ start, end int }

// keptDecl is a declaration that had no error.
type keptDecl struct {
	decl  *Decl
	spans []*Span
	taken []bool // for each comment in its extent
}

// Parse is like the function Parse.
func (e *Editing) Parse(source *Source) (*File, []Error) { return parse(source, e) }

func (s *scanner) extentOf(i int) (x extentOfDecl, comments []comment) {
	if i > 0 {
		x.start = int(s.tokens[s.pieces[i-1].to-1].end)
	}
	x.end = int(s.tokens[s.pieces[i].to-1].end)
	from := s.commentAt(x.start)
	return x, s.comments[from:max(from, s.commentAt(x.end))]
}

// reuse returns the declarations that lie wholly before or after the edit, in the places of their pieces.
func (e *Editing) reuse(s *scanner) []*keptDecl {
	text := s.source.Text
	shift := len(text) - len(e.text)
	found := make([]*keptDecl, len(s.pieces))
	for i, p := range s.pieces {
		x, comments := s.extentOf(i)
		for _, by := range [...]int{0, shift} {
			old := extentOfDecl{x.start - by, x.end - by}
			kept := e.kept[old]
			if kept == nil || p.unclosed != nil || len(kept.taken) != len(comments) || e.text[old.start:old.end] != text[x.start:x.end] {
				continue
			}
			delete(e.kept, old)
			for _, span := range kept.spans {
				span.Source, span.Start, span.End = s.source, span.Start+by, span.End+by
			}
			for c := range comments {
				comments[c].taken = kept.taken[c]
			}
			found[i] = kept
			break
		}
	}
	return found
}

func (e *Editing) keep(s *scanner, reused []*keptDecl, decls []*Decl) {
	e.text, e.kept = s.source.Text, make(map[extentOfDecl]*keptDecl, len(decls))
	for i, decl := range decls {
		if decl == nil || decl.Broken {
			continue
		}
		x, comments := s.extentOf(i)
		if reused[i] == nil {
			reused[i] = &keptDecl{decl: decl, spans: spansOf(decl)}
			for _, c := range comments {
				reused[i].taken = append(reused[i].taken, c.taken)
			}
		}
		e.kept[x] = reused[i]
	}
}

func spansOf(decl *Decl) (spans []*Span) {
	seen := map[*Span]bool{}
	Inspect(decl, func(node any) bool {
		var span *Span
		switch n := node.(type) {
		case *Name:
			span = &n.Span
		case *Ref:
			span = &n.Span
		case *Tag:
			span = &n.Span
		case *Key:
			span = &n.Span
		case *Number:
			span = &n.Span
		case *String:
			span = &n.Span
		case *Expr:
			span = &n.Span
		case construct:
			span = &n.node().Span
		}
		if span != nil && span.Source != nil && !seen[span] {
			seen[span], spans = true, append(spans, span)
		}
		return true
	})
	return spans
}

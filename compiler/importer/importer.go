// Package importer writes Dendron source for tools that are described in another format, as dendronc import does.
//
// [Import] turns a document into source, in memory. To add that source to a package, give it the [Folder] from
// [ReadFolder], so that it keeps clear of the names there, and save the result with [Folder.Write]. For a list of tools
// that came from an MCP server, [CommandServer] and [URLServer] describe that server with its secrets left out.
//
// The source compiles, and is the same for the same input. Its layout, the names that it makes up and the wording of
// the notes may change between releases.
package importer

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/runtime/table"
)

// A format's reader fills in a catalog with the compiler's own types, by way of package typer. The catalog is then
// named and printed through package grammar. To add a format, write a reader and give it a line in formats.

// Options say where a document came from and where its source will go. The zero value is usable.
type Options struct {
	Name    string // of the file, and of the server or API; "tools" if empty
	Package string // unless the folder has one; Name if empty
	Label   string // tells this source from others of the same Name, if anything does; it is written into the file
	Closed  bool   // refuse unknown arguments where a schema says nothing about them

	Via     string         // send the calls to the server or API of this name
	Server  *table.Backend // how to reach the MCP server that listed the tools
	BaseURL *url.URL       // where an OpenAPI document came from: a web address, or a file: URL

	// Fetch reads another file that an OpenAPI document refers to. It is asked only for addresses with the origin of
	// BaseURL, and for files it must itself keep to the folder that is allowed. If it is nil, no other file is read.
	Fetch func(address *url.URL) ([]byte, error)

	// Only and Skip pick tools by tag, path or name, with * for any text. A nil list stands for that of the
	// earlier import in Folder, and an empty one for no patterns.
	Only, Skip []string

	// Folder holds the files that the source will join. It may be nil.
	Folder *Folder
	// Replace lets the source take the place of any earlier import of the same Name.
	Replace bool
}

// webAddress returns BaseURL unless that is a file's.
func (o *Options) webAddress() *url.URL {
	if o.BaseURL == nil || o.BaseURL.Scheme == "file" {
		return nil
	}
	return o.BaseURL
}

// Result is an imported document.
type Result struct {
	File    string // a name within the folder
	Text    []byte
	Tools   int
	Flow    string   // its name, if the document is a workflow
	Skipped int      // tools that could not be imported; Notes says why
	Notes   []string // everything that was not carried over as it stood

	Unannotated []string // MCP tools that say nothing of their effects, and so need no approval
}

// Summary says in a few words what was imported.
func (r *Result) Summary() string {
	if r.Flow != "" {
		return "the flow " + r.Flow
	}
	summary := fmt.Sprintf("%d tools", r.Tools)
	if r.Tools == 1 {
		summary = "1 tool"
	}
	if r.Skipped > 0 {
		summary += fmt.Sprintf(", and %d left out", r.Skipped)
	}
	return summary
}

// ErrUnknownFormat is returned for a document that no reader recognises.
var ErrUnknownFormat = errors.New("the document is not an MCP tools/list result, an OpenAI or Anthropic tool list, " +
	"an OpenAPI or Swagger document, a dendron-ai tree or a Mantis workflow")

type format struct {
	recognises func(root *document.Node) bool
	read       func(c *catalog, root *document.Node) error
}

// formats are tried in order.
func formats() []format {
	return []format{
		{isOpenAPI, readOpenAPI},
		{isSavedTree, readSavedTree},
		{isWorkflow, readWorkflow},
		{isToolList, readToolList},
	}
}

// Import turns a JSON or YAML document into one source file. It opens no file and makes no request,
// except through Options.Fetch.
func Import(data []byte, options Options) (*Result, error) {
	// The parser that will verify the source takes as long to build as a large document takes to read.
	go grammar.Parse(&grammar.Source{Text: "package p"})
	root, err := document.Parse(data)
	if err != nil {
		return nil, err
	}
	options.Name = sourceName(options.Name)
	for _, f := range formats() {
		if f.recognises(root) {
			s := source{format: f, root: root}
			if options.Fetch != nil && options.BaseURL != nil {
				s.files = &document.Files{Base: options.BaseURL, Fetch: options.Fetch, Bytes: len(data)}
			}
			return s.importAsBefore(options)
		}
	}
	return nil, ErrUnknownFormat
}

// Recognises reports whether Import would know what kind of document this is.
func Recognises(data []byte) bool {
	root, err := document.Parse(data)
	return err == nil && slices.ContainsFunc(formats(), func(f format) bool { return f.recognises(root) }) && !isRPCError(root)
}

// source is a document of a known format.
type source struct {
	format
	root  *document.Node
	files *document.Files // nil if no other file can be read
}

// importAsBefore picks the tools that the earlier import of this source picked, unless the options say otherwise.
func (s source) importAsBefore(options Options) (*Result, error) {
	earlier, certain := options.Folder.earlier(options)
	recalled := options
	if !recalled.recall(earlier) {
		return s.run(options)
	}
	result, err := s.run(recalled)
	if !certain && (err != nil || result.File != earlier.Name) {
		// That file is from another source of the same name, unless this one would still take its place.
		if fresh, freshErr := s.run(options); freshErr != nil || fresh.File != earlier.Name {
			return fresh, freshErr
		}
	}
	if unmatched, ok := errors.AsType[unmatchedError](err); ok && !slices.Contains(slices.Concat(options.Only, options.Skip), unmatched.pattern) {
		return nil, fmt.Errorf(`%w; %s remembers that pattern, so give %s again, or %[3]s "" for none`, err, earlier.Name, unmatched.flag)
	}
	if err != nil {
		return nil, err
	}
	result.Notes = append(result.Notes, "picked as before, with "+recalled.flags())
	return result, nil
}

func (s source) run(options Options) (*Result, error) {
	// Each attempt leaves out what the compiler refused in those before it.
	faults := map[int]fault{}
	for {
		c := newCatalog(options, faults)
		c.files = s.files
		if err := cmp.Or(s.read(c, s.root), c.err); err != nil {
			return nil, err
		}
		if err := c.picker.check(len(c.tools) + c.skipped); err != nil {
			return nil, err
		}
		if len(c.tools) == 0 && c.skipped > 0 {
			return nil, fmt.Errorf("no tool could be imported:\n  %s", strings.Join(c.notes[:min(len(c.notes), maxOverLimit)], "\n  "))
		}
		result := &Result{Tools: len(c.tools), Skipped: c.skipped}
		result.File = c.Folder.place(c)
		result.Text = c.print(result.File)
		c.noteLosses(result)
		result.Notes = c.allNotes()
		for _, tool := range c.unannotated {
			if tool.Name != "" { // or it was left out
				result.Unannotated = append(result.Unannotated, tool.Name)
			}
		}
		result.Flow = c.flow
		if result.Flow != "" {
			if err := c.verifyFlow(result); err != nil {
				return nil, err
			}
			return result, nil
		}
		if sound, err := c.verify(result); err != nil {
			return nil, err
		} else if sound {
			return result, nil
		}
	}
}

// MaxDocumentSize is the most bytes that Import reads.
const MaxDocumentSize = document.MaxBytes

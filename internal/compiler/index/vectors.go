package index

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/gitmarks"
	"github.com/dendronc/dendron/internal/search"
)

// FileName is the file in a package's folder that `dendron embed` writes.
const FileName = "embeddings.jsonl"

const (
	fileFormat  = "dendron-embeddings"
	fileVersion = 1
	maxEmbedded = 2000 // bytes of a tool's text; this fits the context of small models
)

// Vectors is the contents of a FileName: a line for the header, and then one for each tool.
type Vectors struct {
	Header
	Tools []Embedded
}

// Header describes the model.
type Header struct {
	Format     string    `json:"format"`
	Version    int       `json:"version"`
	Model      string    `json:"model"`
	Vocabulary string    `json:"vocabulary"` // the Digest of the words that the tools were compared with
	Center     []float32 `json:"center"`     // the mean of the unit vectors of common words
	Theme      []float32 `json:"theme"`      // what the tools have in common, which tells none from another
}

// Embedded is one tool.
type Embedded struct {
	Tool   string `json:"tool"`   // the outside name
	Digest string `json:"digest"` // of the Text that was embedded
	Vector []byte `json:"vector"` // the direction of its unit vector less Center, as int8s
	// Related is like "parcel:52 courier:40". A number says how much nearer the word is to this tool than words
	// are at large, in tenths of a standard deviation.
	Related string `json:"related"`
}

// Encode returns the text of the file.
func (v *Vectors) Encode() ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	header := v.Header
	header.Format, header.Version = fileFormat, fileVersion
	err := encoder.Encode(header)
	for _, tool := range v.Tools {
		err = errors.Join(err, encoder.Encode(tool))
	}
	return out.Bytes(), err
}

// Decode reads the text of a file. With an error it returns the number of the line at fault.
func Decode(text string) (*Vectors, int, error) {
	v := &Vectors{}
	number := 0
	for line := range strings.Lines(text) {
		var err error
		number++
		switch {
		case strings.TrimSpace(line) == "":
		case gitmarks.HasConflict(line):
			err = errors.New("the file has a merge conflict")
		case gitmarks.IsLFSPointer(line):
			err = errors.New("the file is a Git LFS pointer")
		case !strings.HasSuffix(line, "\n") && !json.Valid([]byte(line)) && IsOurs(text):
			err = errors.New("the file has been cut short")
		case v.Format == "":
			err = v.decodeHeader(line)
		default:
			err = v.decodeTool(line)
		}
		if err != nil {
			return nil, number, err
		}
	}
	if v.Format == "" {
		return nil, 1, errors.New("the file is empty")
	}
	return v, 0, nil
}

// IsOurs reports whether text is what Encode wrote, even if it has since been cut short or has a merge conflict.
// Other programs use the name FileName too.
func IsOurs(text string) bool {
	const start = `{"format":"` + fileFormat + `"`
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if gitmarks.HasConflict(first) {
		first, _, _ = strings.Cut(rest, "\n")
	}
	return strings.HasPrefix(first, start) || rest == "" && strings.HasPrefix(start, first)
}

func (v *Vectors) decodeHeader(line string) error {
	err := json.Unmarshal([]byte(line), &v.Header)
	switch {
	case v.Format != fileFormat:
		return errors.New("this is not the header that dendron embed writes")
	case v.Version != fileVersion:
		return fmt.Errorf("the file has version %d, and this Dendron reads version %d", v.Version, fileVersion)
	case err == nil && (v.Model == "" || len(v.Center) == 0):
		return errors.New("the header lacks the model or its center")
	}
	return err
}

func (v *Vectors) decodeTool(line string) error {
	var tool Embedded
	if err := json.Unmarshal([]byte(line), &tool); err != nil {
		return err
	}
	if len(tool.Vector) != len(v.Center) {
		return fmt.Errorf("the vector of %q has %d dimensions, not %d", tool.Tool, len(tool.Vector), len(v.Center))
	}
	for word, nearness := range tool.RelatedWords() {
		if nearness <= 0 {
			return fmt.Errorf("the related word %q has no score", word)
		}
	}
	v.Tools = append(v.Tools, tool)
	return nil
}

// RelatedWords yields each word of Related with its number.
func (e *Embedded) RelatedWords() iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for pair := range strings.FieldsSeq(e.Related) {
			word, digits, _ := strings.Cut(pair, ":")
			nearness, _ := strconv.ParseInt(digits, 10, 16) // Decode refuses the zero that a mistake gives
			if !yield(word, int(nearness)) {
				return
			}
		}
	}
}

// ByTool returns the entry of each tool, or nil for a tool that has none.
func (v *Vectors) ByTool(tools []*ir.Tool) []*Embedded {
	byName := make(map[string]*Embedded, len(v.Tools))
	for i := range v.Tools {
		byName[v.Tools[i].Tool] = &v.Tools[i]
	}
	entries := make([]*Embedded, len(tools))
	for i, tool := range tools {
		entries[i] = byName[tool.Outside]
	}
	return entries
}

// Text returns what a model embeds for a tool. It leaves notes out, so that learning one makes no entry stale.
func Text(tool *ir.Tool, splitter *search.Splitter) string {
	var text strings.Builder
	define := func(name, doc string) {
		space := ""
		splitter.Split(name, func(w search.Word) {
			if w.Shape == search.Plain {
				text.WriteString(space + w.Text)
				space = " "
			}
		})
		text.WriteString(": " + doc + "\n")
	}
	define(tool.Outside, tool.Doc)
	for _, lines := range [][]string{tool.Tags, tool.Examples} {
		for _, line := range lines {
			text.WriteString(line + "\n")
		}
	}
	for _, field := range tool.Params.Underlying().Fields {
		define(field.Outside, field.Doc)
	}
	return strings.TrimSpace(strings.ToValidUTF8(text.String()[:min(text.Len(), maxEmbedded)], ""))
}

// Digest stands for a text in the file.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

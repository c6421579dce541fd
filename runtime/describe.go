package runtime

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/internal/schematext"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// The budgets of what a model is told about tools. A page and the lines that follow it fit in an answer.
const (
	maxToldBytes = 16 << 10 // of a search, of a description, and of the schemas that come with an offer
	maxPageBytes = 8 << 10  // of one tool's description and arguments
	maxNoteBytes = 3 << 10  // of a summary, of the way to a tool, or of what follows a page
)

// firstPage is what a model needs in order to call a tool, or the start of that and how to get the rest.
func (t *Tree) firstPage(tool Tool) string {
	text, _ := t.describe(tool, "", 1) // only another path or page can be missing
	return text
}

// describe returns one page about a tool, or about the argument at a path. Pages count from 1.
func (t *Tree) describe(tool Tool, path string, page int64) (string, error) {
	view := jsonv.Value(t.viewOf(tool.id, Schema))
	description, label := "", "\n  "+path+": "
	if path == "" {
		label = "\n  arguments: "
		if text := view.Field("description"); text != "" { // unlike the tool's own, it tells the rules
			description = ": " + strings.ReplaceAll(text.Text(), "\n", "\n  ")
		}
	}
	head := tool.Alias() + description + label
	part, err := schematext.Fit(view.Field("inputSchema"), path, max(maxPageBytes-len(head), maxPageBytes/2))
	if err != nil {
		return "", err
	}
	text := head + part.Text
	if len(text) > maxPageBytes && len(description) > maxPageBytes/2 {
		text = tool.Alias() + label + part.Text + "\n  description" + description // the arguments must be on the first page
	}
	pages := paginate(text)
	if page > int64(len(pages)) {
		return "", fmt.Errorf("there is no page %d; the last is %d", page, len(pages))
	}
	var notes string
	if page < int64(len(pages)) {
		notes = fmt.Sprintf("%s\n  This is page %d of %d. For the next: %s", schematext.Mark, page, len(pages), t.describeCall(tool, path, page+1))
	}
	if part.Folded != "" {
		notes += "\n  What is marked " + schematext.Mark + " is folded. Open any field by its path, such as " + t.describeCall(tool, part.Folded, 1)
	}
	return pages[page-1] + texts.Truncate(notes, maxNoteBytes), nil
}

// describeCall spells out a call of describe_tool.
func (t *Tree) describeCall(tool Tool, path string, page int64) string {
	var pathValue, pageValue jsonv.Value
	if path != "" {
		pathValue = jsonv.Text(path)
	}
	if page > 1 {
		pageValue = jsonv.Value(strconv.FormatInt(page, 10))
	}
	return t.program.MetaName(DescribeTool) + " " + string(rawjson.Object("name", jsonv.Text(tool.Alias()), "path", pathValue, "page", pageValue))
}

// paginate cuts a text between words where it can, and never inside a character.
func paginate(text string) (pages []string) {
	for len(text) > maxPageBytes {
		end := strings.LastIndexByte(text[:maxPageBytes], ' ') + 1
		if end < maxPageBytes/2 {
			end = len(strings.ToValidUTF8(text[:maxPageBytes], ""))
		}
		pages, text = append(pages, text[:end]), text[end:]
	}
	return append(pages, text)
}

package importer

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/mediatype"
	"github.com/dendronc/dendron/runtime/table"
)

// isBytes reports whether a schema says that its value is raw bytes, in the words of any version.
func (op *operation) isBytes(schema *document.Node) bool {
	text := func(keyword string) string { return op.schemas.Keyword(schema, keyword).Text() }
	media := text("contentMediaType")
	return text("format") == "binary" || text("type") == "file" ||
		media != "" && text("contentEncoding") == "" && !isTextMedia(media) && mediatype.KindOf(media) == mediatype.Opaque
}

func isBinaryString(t *ir.Type) bool { return t.Kind == ir.String && t.Limits.Format == "binary" }

func isPlainString(t *ir.Type) bool { return t.Kind == ir.String && t.Limits == ir.Limits{} }

func isTextMedia(media string) bool {
	return strings.HasPrefix(media, "text/") || strings.HasSuffix(media, "xml")
}

func isBytesMedia(media string) bool {
	return slices.ContainsFunc([]string{"image/*", "audio/*", "video/*", mediatype.BytesType, "application/pdf", "application/*zip", "application/x-tar"},
		func(choice string) bool { return mediatype.Covers(choice, media) })
}

// withFiles returns a part's type with file in place of its bytes, or of those of its items, and whether it has any.
func withFiles(t, file *ir.Type, holdsBytes func(*ir.Type) bool) (*ir.Type, bool) {
	single := func(t *ir.Type) (*ir.Type, bool) { return file, holdsBytes(t.Underlying()) }
	return replaceVariants(t, func(variant *ir.Type) (*ir.Type, bool) {
		list := *variant.Underlying()
		if list.Kind != ir.List {
			return single(variant)
		}
		var found bool
		list.Elem, found = replaceVariants(list.Elem, single)
		return &list, found
	})
}

func replaceVariants(t *ir.Type, replace func(*ir.Type) (*ir.Type, bool)) (*ir.Type, bool) {
	variants, found := t.Alternatives(), false
	for i, variant := range variants {
		if other, ok := replace(variant); ok {
			variants[i], found = other, true
		}
	}
	switch {
	case !found:
		return t, false
	case len(variants) == 1:
		return variants[0], true
	}
	return &ir.Type{Kind: ir.Union, Variants: variants}, true
}

// fileType returns the record in which a model gives a file. Only a part has a name, and only a choice of media types
// needs a type.
func (op *operation) fileType(media string, isPart bool) (*ir.Type, error) {
	field := func(typ, doc string) *document.Node {
		return document.ObjectOf("type", document.NewText(typ)).With("description", document.NewText(doc))
	}
	fields := document.ObjectOf(table.FileContent, field("string", "What the file holds, and not a path to it."))
	fields.Set(table.FileBase64, field("boolean", "True if the content is in base64, and not text."))
	required := []string{table.FileContent}
	if isPart {
		fields.Set(table.FileName, field("string", "Its name, with no folder, such as report.pdf."))
	}
	switch choices := mediatype.Choices(media); {
	case mediatype.IsOne(media):
	case media == "" || media == "*/*":
		fields.Set(table.FileType, field("string", "Its media type, such as application/pdf."))
	default:
		typ := field("string", "Its media type: "+strings.Join(choices, " or ")+".")
		if !slices.ContainsFunc(choices, mediatype.IsRange) {
			typ = field("string", "Its media type.").With("enum", document.NewList(lists.Map(choices, document.NewText)...))
		}
		fields.Set(table.FileType, typ)
		required = append(required, table.FileType)
	}
	schema := document.ObjectOf("properties", fields).With("required", document.NewList(lists.Map(required, document.NewText)...))
	return op.schemas.Type(schema.With("additionalProperties", document.NewBool(false)), "file")
}

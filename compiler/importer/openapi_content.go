package importer

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/mediatype"
	"github.com/dendronc/dendron/runtime/table"
)

func isJSON(media string) bool { return mediatype.KindOf(media) == mediatype.JSON || media == "*/*" }

// mediaType returns the first entry of a content object that is wanted.
func mediaType(content *document.Node, wanted func(media string) bool) (string, *document.Node) {
	for media, entry := range content.Members() {
		if base := mediatype.Base(media); wanted(base) {
			return base, entry
		}
	}
	return "", nil
}

// way is how one of a body's media types can be sent. The earlier ways are easier on a model.
type way int

const (
	asPlainJSON way = iota
	asOtherJSON
	asForm
	asMultipart
	asDocument // YAML, or lines of JSON
	asText
	asFile
	noWay
)

// offer is one of the media types that an operation takes.
type offer struct {
	media  string // as it is sent
	entry  *document.Node
	schema *document.Node
	way    way
}

func (op *operation) body() error {
	body := op.node.Get("requestBody")
	if body.Get("content").Len() == 0 {
		return nil
	}
	chosen, err := op.chooseOffer(body.Get("content"))
	if err != nil {
		return err
	}
	required := body.Get("required").IsTrue()
	whole, err := op.schemas.Field(op.freeName("body"), body.Get("description").Text(), chosen.schema, required)
	if err != nil {
		return err
	}
	record := whole.Type.Underlying()
	if record.Kind == ir.Record && len(record.Fields) == 0 && !record.Open && (!required || chosen.way == asForm) {
		return nil // it has nothing to say
	}
	switch via := op.tool.Via; chosen.media {
	case mediatype.JSONType:
	case mediatype.FormType:
		via.Form = true
	default:
		via.Media = chosen.media
	}
	switch chosen.way {
	case asForm, asMultipart:
		return op.addForm(whole, chosen.entry, table.AsBody, mediatype.KindOf(chosen.media))
	case asFile:
		op.tool.Via.Media, whole.Default = chosen.media, ""
		whole.Type, err = op.fileType(chosen.media, false)
		op.addArgument(whole, table.AsBody, table.Style{Layout: table.AsFile})
		return err
	case asText:
		if mayBe(whole.Type, ir.JSON) {
			whole.Type = &ir.Type{Kind: ir.String}
		}
	default:
		if op.spread(whole, chosen.schema, table.InBody, nil) {
			return nil
		}
	}
	op.addArgument(whole, table.AsBody, table.Style{})
	return nil
}

func (op *operation) chooseOffer(content *document.Node) (offer, error) {
	best := offer{way: noWay}
	var offers []offer
	var listed, files []string
	for media, entry := range content.Members() {
		o := op.readOffer(strings.TrimSpace(media), entry)
		offers, listed = append(offers, o), append(listed, media)
		if o.way < best.way {
			best = o
		}
		if o.way == asFile && !strings.Contains(o.media, ",") {
			files = append(files, o.media)
		}
	}
	switch {
	case best.way == noWay:
		return best, fmt.Errorf("its body is %s, in which its schema cannot be written", strings.Join(listed, " or "))
	case best.way == asFile && len(files) > 1:
		best.media = strings.Join(files, ", ")
	case best.way < asMultipart:
		// Frameworks list every type for one schema, though only a multipart body can carry its files.
		for _, o := range offers {
			if o.way == asMultipart && o.schema.JSON() == best.schema.JSON() && op.holdsFiles(o) {
				return o, nil
			}
		}
	}
	return best, nil
}

func (op *operation) readOffer(media string, entry *document.Node) offer {
	o := offer{media: media, entry: entry, schema: entry.Get("schema"), way: noWay}
	if item := entry.Get("itemSchema"); item != nil && o.schema == nil {
		o.schema = document.ObjectOf("type", document.NewText("array")).With("items", item)
	}
	has := func(keyword string) bool { return op.schemas.Keyword(o.schema, keyword) != nil }
	typ := op.schemas.Keyword(o.schema, "type").Text()
	isNested := typ == "object" || typ == "array" || typ == "" && slices.ContainsFunc([]string{"properties", "items", "oneOf", "anyOf", "allOf"}, has)
	isBytes := op.isBytes(o.schema)
	base, kind := mediatype.Base(media), mediatype.KindOf(media)
	switch {
	case !mediatype.Valid(media):
	case kind == mediatype.Form && (typ == "" || typ == "object"):
		o.way = asForm
	case kind == mediatype.Multipart && isNested && typ != "array":
		o.way = asMultipart
		if mediatype.IsRange(media) {
			o.media = mediatype.MultipartType
		}
	case kind.HasFields():
	case isBytes, typ == "" && !isNested && kind == mediatype.Opaque && !isTextMedia(base):
		o.way = asFile
	case base == mediatype.JSONType:
		o.way = asPlainJSON
	case mediatype.IsRange(media) && typ != "string" && mediatype.Covers(media, mediatype.JSONType):
		o.media, o.way = mediatype.JSONType, asOtherJSON
	case mediatype.IsRange(media) && kind != mediatype.Opaque: // such as application/*+json, which names no type to send
	case base == "application/json-patch+json" && typ == "object":
		o.way = asDocument // a list of operations, whatever a schema that it shares with other patches says
	case kind == mediatype.JSON:
		o.way = asOtherJSON
	case kind != mediatype.Opaque:
		o.way = asDocument
	case isNested:
	case mediatype.IsRange(media) && mediatype.Covers(media, "text/plain"):
		o.media, o.way = "text/plain", asText
	case mediatype.IsRange(media), isBytesMedia(base) && !has("format") && !has("contentEncoding"):
		o.way = asFile
	default:
		o.way = asText
	}
	return o
}

// spread makes each field of a body an argument, which is easier on a model, unless something would be lost.
func (op *operation) spread(whole *ir.Field, schema *document.Node, place table.Place, styles map[string]table.Style) bool {
	record := whole.Type.Underlying()
	// Fields always make a body, and many servers refuse one on these.
	bare := place == table.InBody && whole.Optional && (op.tool.Via.Method == http.MethodGet || op.tool.Via.Method == http.MethodHead)
	if bare || record.Kind != ir.Record || record.Limits.Schema != "" || whole.Type.Limits.Schema != "" ||
		record.Open && op.schemas.Keyword(schema, "additionalProperties") != nil ||
		!slices.ContainsFunc(record.Fields, func(f *ir.Field) bool { return !op.typer.ReadOnly[f] }) ||
		slices.ContainsFunc(record.Fields, func(f *ir.Field) bool { return op.argument(f.Outside) >= 0 }) {
		return false
	}
	for _, field := range record.Fields {
		if !op.typer.ReadOnly[field] {
			op.addArgument(new(*field), place, styles[field.Outside])
		}
	}
	return true
}

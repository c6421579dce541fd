package via

import (
	"fmt"
	"io"
	"mime/multipart"
	"net/textproto"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/mediatype"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// content is a body, or one value in a form.
type content struct {
	text     string
	media    string // empty if nothing names it
	fileName string
}

// bodyKind goes by the route, or else by the api's own Content-Type header.
func (a *api) bodyKind(route *table.Via) mediatype.Kind {
	switch header := a.Headers.Get("Content-Type"); {
	case route.Media != "":
		return mediatype.KindOf(route.Media)
	case route.Form || mediatype.KindOf(header) == mediatype.Form:
		return mediatype.Form
	case header != "" && !strings.Contains(header, "json"):
		return mediatype.Opaque
	}
	return mediatype.JSON
}

// body returns nil if the request has none.
func (d *draft) body() (*content, error) {
	fields := d.placed[table.InBody]
	switch payload := d.placed[table.AsBody]; {
	case payload != nil:
		return d.payload(payload[0])
	case fields == nil && !slices.Contains(d.route.Places, table.InBody) && (d.api.Fields == nil || !d.kind.HasFields()):
		return nil, nil
	case d.kind.HasFields():
		return d.form(fields)
	}
	members := make([]jsonv.Member, len(fields))
	for i, arg := range fields {
		d.names.send(arg)
		members[i] = jsonv.Member{Key: arg.name, Value: arg.value}
	}
	return d.document(jsonv.Object(members...)), nil
}

func (d *draft) payload(arg argument) (*content, error) {
	isObject := arg.value.Kind() == jsonv.ObjectKind
	switch {
	case arg.value.IsNull() && (arg.style.Layout == table.AsFile || d.route.Media != "" && d.kind != mediatype.JSON):
		return nil, nil
	case arg.style.Layout == table.AsFile:
		return d.fileBody(arg)
	case isObject && d.kind.HasFields():
		return d.form(d.fieldsOf(arg))
	case d.kind == mediatype.Multipart:
		return nil, fmt.Errorf("%s is sent as a multipart body, so it must be an object", arg.name)
	case d.kind == mediatype.Form:
		text := arg.value.Plain() // the api's header says that this is a form already
		if d.route.Form {
			text = arg.joined(escape)
		}
		for _, name := range namesInForm(text) {
			d.names.sendKey(arg, name, "")
		}
		return &content{text: text, media: d.route.Media}, nil
	}
	d.sendKeys(arg, arg.value)
	return d.document(arg.value), nil
}

func (d *draft) sendKeys(arg argument, document jsonv.Value) {
	if document.Kind() == jsonv.ObjectKind {
		for key, member := range document.Members() {
			d.names.sendKey(arg, key, member)
		}
	}
}

// document writes a body that is no form. Outside JSON, a string is taken to be written already.
func (d *draft) document(value jsonv.Value) *content {
	body := &content{text: value.Plain(), media: d.route.Media}
	switch {
	case d.kind == mediatype.JSON:
		body.text = string(value)
	case d.kind == mediatype.Lines && value.Kind() == jsonv.ListKind:
		var lines strings.Builder
		for item := range value.Items() {
			lines.WriteString(string(item) + "\n")
		}
		body.text = lines.String()
	}
	return body
}

func (d *draft) fileBody(arg argument) (*content, error) {
	file, err := readFile(arg.name, arg.value, d.route.Media)
	if err != nil || mediatype.KindOf(file.media) != mediatype.JSON {
		return &file, err
	}
	// A server may read its parameters from any body that is called JSON.
	document, err := jsonv.Parse([]byte(file.text))
	if err != nil {
		return nil, fmt.Errorf("%s is sent as %s, but its content is not JSON: %w", arg.name, file.media, err)
	}
	d.sendKeys(argument{name: arg.name, place: arg.place, whole: &arg}, document)
	return &file, nil
}

func (d *draft) form(fields []argument) (*content, error) {
	pairs, err := d.pairsOf(fields)
	for _, field := range d.api.Fields {
		d.names.reserve(field.Name, table.InBody)
		d.names.reserve(field.Name, table.AsBody)
		if d.kind != mediatype.Multipart {
			field.Name, field.Value = escape(field.Name), escape(field.Value)
		}
		pairs = append(pairs, pair{field.Name, content{text: field.Value}})
	}
	switch {
	case err != nil:
		return nil, err
	case d.kind == mediatype.Multipart:
		return multipartBody(d.route.Media, pairs)
	}
	return &content{text: joinPairs(pairs, "&"), media: d.route.Media}, nil
}

// multipartBody has a random boundary, made after the arguments, so that none of them can hold it.
func multipartBody(media string, parts []pair) (*content, error) {
	var text strings.Builder
	writer := multipart.NewWriter(&text)
	for _, part := range parts {
		disposition := `form-data; name="` + part.name + `"`
		if part.fileName != "" {
			disposition = multipart.FileContentDisposition(part.name, part.fileName)
		}
		header := textproto.MIMEHeader{"Content-Disposition": {disposition}}
		if part.media != "" {
			header.Set("Content-Type", part.media)
		}
		into, err := writer.CreatePart(header)
		if err == nil {
			_, err = io.WriteString(into, part.text)
		}
		if err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return &content{text: text.String(), media: media + "; boundary=" + writer.Boundary()}, err
}

package via

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/headername"
	"github.com/dendronc/dendron/internal/mediatype"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/internal/setting"
	"github.com/dendronc/dendron/runtime/table"
)

// header returns the api's headers with the call's headers and cookies.
func (d *draft) header(body *content) (http.Header, error) {
	header := d.api.Headers.Clone()
	for _, arg := range d.placed[table.InHeader] {
		if arg.value.IsNull() {
			continue
		}
		if err := d.checkHeaderName(arg.name, header); err != nil {
			return nil, fmt.Errorf("%w; leave %s out", err, arg.name)
		}
		if err := checkHeaderValue(arg); err != nil {
			return nil, err
		}
		header.Set(arg.name, arg.joined(unescaped))
	}
	for cookie := range strings.SplitSeq(d.api.Headers.Get("Cookie"), ";") {
		name, _, _ := strings.Cut(cookie, "=")
		d.names.reserve(strings.TrimSpace(name), table.InCookie)
	}
	cookies, err := d.pairsOf(d.placed[table.InCookie])
	if err != nil {
		return nil, err
	}
	if cookies != nil {
		header.Set("Cookie", texts.Join("; ", header.Get("Cookie"), joinPairs(cookies, "; ")))
	}
	if header["Accept"] == nil {
		header.Set("Accept", "application/json, */*;q=0.8")
	}
	if body != nil {
		return header, d.setMediaType(header, body.media)
	}
	return header, nil
}

func (d *draft) checkHeaderName(name string, header http.Header) error {
	is := func(other string) bool { return headername.Same(name, other) }
	has := func(header http.Header) bool { return slices.ContainsFunc(slices.Collect(maps.Keys(header)), is) }
	name = http.CanonicalHeaderKey(name)
	switch {
	case has(d.api.Headers) || is("Authorization") && d.api.URL.User != nil:
		return fmt.Errorf("an argument cannot set the header %s, which the source sets", name)
	case has(header):
		return fmt.Errorf("two arguments cannot both set the header %s", name)
	case headername.IsProtocol(name):
		return fmt.Errorf("an argument cannot set the header %s, which HTTP itself uses", name)
	case is("Cookie") && slices.Contains(d.route.Places, table.InCookie):
		return errors.New("an argument cannot set the header Cookie, which carries other parameters")
	}
	return nil
}

// checkHeaderValue refuses what a server would not read back as it was checked, since a header has no escapes.
func checkHeaderValue(arg argument) error {
	for _, part := range arg.parts() {
		switch {
		case !setting.FitsHeader(part):
			return fmt.Errorf("%s goes in a header, so it cannot hold a line end or a control character", arg.name)
		case part != strings.Trim(part, " \t"):
			return fmt.Errorf("%s goes in a header, so its text cannot begin or end with a space", arg.name)
		}
	}
	return arg.checkParts(false)
}

// setMediaType gives way to a header of the api or an argument, unless the route names the type.
func (d *draft) setMediaType(header http.Header, named string) error {
	media, form := strings.ToLower(header.Get("Content-Type")), d.kind == mediatype.Form
	switch {
	case named != "":
		header.Set("Content-Type", named)
	case media == "" && form:
		header.Set("Content-Type", mediatype.FormType)
	case media == "":
		header.Set("Content-Type", mediatype.JSONType)
	case form || d.api.Headers["Content-Type"] != nil:
	case strings.Contains(media, mediatype.FormType) || strings.Contains(media, "multipart/"):
		// The server would find fields of its own inside the strings of the JSON.
		return errors.New("the body is JSON, so Content-Type cannot call it a form; leave Content-Type out")
	}
	return nil
}

package via

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/headername"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/internal/setting"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

var protocolHeaders = []string{"Host", "Content-Length", "Transfer-Encoding", "Connection", "Upgrade"}

// header returns the api's headers with the call's headers and cookies.
func (d *draft) header(hasBody bool) (http.Header, error) {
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
		header.Set(arg.name, simpleStyle(arg.value, unescaped))
	}
	for cookie := range strings.SplitSeq(d.api.Headers.Get("Cookie"), ";") {
		name, _, _ := strings.Cut(cookie, "=")
		d.names.reserve(strings.TrimSpace(name), table.InCookie)
	}
	if cookies := d.explode(table.InCookie); cookies != nil {
		header.Set("Cookie", texts.Join("; ", header.Get("Cookie"), strings.Join(cookies, "; ")))
	}
	if header["Accept"] == nil {
		header.Set("Accept", "application/json, */*;q=0.8")
	}
	if hasBody {
		return header, d.setMediaType(header)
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
	case slices.ContainsFunc(protocolHeaders, is):
		return fmt.Errorf("an argument cannot set the header %s, which HTTP itself uses", name)
	case is("Cookie") && slices.Contains(d.route.Places, table.InCookie):
		return errors.New("an argument cannot set the header Cookie, which carries other parameters")
	}
	return nil
}

// checkHeaderValue refuses what a server would not read back as it was checked, since a header has no escapes.
func checkHeaderValue(arg argument) error {
	several := arg.value.Kind() == jsonv.ListKind || arg.value.Kind() == jsonv.ObjectKind
	for _, part := range simpleParts(arg.value) {
		switch {
		case !setting.FitsHeader(part):
			return fmt.Errorf("%s goes in a header, so it cannot hold a line end or a control character", arg.name)
		case part != strings.Trim(part, " \t"):
			return fmt.Errorf("%s goes in a header, so its text cannot begin or end with a space", arg.name)
		case several && strings.Contains(part, ","):
			return fmt.Errorf("%s goes in a header with commas between its parts, so no part can hold a comma", arg.name)
		}
	}
	return nil
}

func (d *draft) setMediaType(header http.Header) error {
	media := strings.ToLower(header.Get("Content-Type"))
	switch {
	case media == "" && d.form:
		header.Set("Content-Type", formMedia)
	case media == "":
		header.Set("Content-Type", "application/json")
	case d.form || d.api.Headers["Content-Type"] != nil:
	case strings.Contains(media, formMedia) || strings.Contains(media, "multipart/"):
		// The server would find fields of its own inside the strings of the JSON.
		return errors.New("the body is JSON, so Content-Type cannot call it a form; leave Content-Type out")
	}
	return nil
}

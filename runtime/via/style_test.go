package via_test

import (
	"encoding/json"
	"fmt"
	"mime"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/via"
	"github.com/dendronc/dendron/runtime/via/internal/viatest"
)

// wire calls the tool t of a source, and returns what was sent, or else "refused: " and the reason.
func wire(t *testing.T, server *recorder, tool, args string) string {
	t.Helper()
	rig := viatest.New(t, `api a { url env("URL") }
		type File { content: string, base64?: bool, name?: string, type?: string }
		tool t`+tool, &via.Runner{}, map[string]string{"URL": server.URL})
	_, err := rig.Call(t.Context(), "t", args)
	seen := server.take()
	if err != nil {
		if len(seen) > 0 {
			t.Errorf("%s was sent, and gave %v", args, err)
		}
		return "refused: " + err.Error()
	}
	r := seen[0]
	text := strings.Join([]string{r.RequestURI, r.Header.Get("V") + r.Header.Get("Cookie") + r.Header.Get("Content-Type"), r.body}, " ")
	if _, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); parameters["boundary"] != "" {
		text = strings.ReplaceAll(text, parameters["boundary"], "B")
	}
	return strings.NewReplacer("%5B", "[", "%5D", "]", "\r\n", "¶", "Content-Disposition: form-data; ", "").Replace(strings.TrimSpace(text))
}

func TestEveryStyle(t *testing.T) {
	server := record(t, nil)
	for _, c := range [][5]string{ // a place and a style; then what is sent for a string, a list and an object
		{"path", "exploded", "/a", "/a,b", "/x=1,y=2"},
		{"path", "label", "/.a", "/.a,b", "/.x,1,y,2"},
		{"path", "label exploded", "/.a", "/.a.b", "/.x=1.y=2"},
		{"path", "matrix", "/;v=a", "/;v=a,b", "/;v=x,1,y,2"},
		{"path", "matrix exploded", "/;v=a", "/;v=a;v=b", "/;x=1;y=2"},
		{"path", "pipes", "/a", "/a%7Cb", "/x%7C1%7Cy%7C2"},
		{"path", "json", "/%22a%22", "/[%22a%22%2C%22b%22]", "/%7B%22x%22%3A1%2C%22y%22%3A2%7D"},
		{"query", "exploded", "/?v=a", "/?v=a&v=b", "/?x=1&y=2"},
		{"query", "commas", "/?v=a", "/?v=a,b", "/?v=x,1,y,2"},
		{"query", "spaces", "/?v=a", "/?v=a%20b", "/?v=x%201%20y%202"},
		{"query", "pipes", "/?v=a", "/?v=a%7Cb", "/?v=x%7C1%7Cy%7C2"},
		{"query", "tabs", "/?v=a", "/?v=a%09b", "/?v=x%091%09y%092"},
		{"query", "brackets", "/?v=a", "/?v[0]=a&v[1]=b", "/?v[x]=1&v[y]=2"},
		{"query", "json", "/?v=%22a%22", "/?v=[%22a%22%2C%22b%22]", "/?v=%7B%22x%22%3A1%2C%22y%22%3A2%7D"},
		{"querystring", "brackets", "/?a", "/?a,b", "/?x=1&y=2"},
		{"querystring", "json", "/?%22a%22", "/?[%22a%22%2C%22b%22]", "/?%7B%22x%22%3A1%2C%22y%22%3A2%7D"},
		{"header", "exploded", "/ a", "/ a,b", "/ x=1,y=2"},
		{"header", "spaces", "/ a", "/ a b", "/ x 1 y 2"},
		{"header", "json", `/ "a"`, `/ ["a","b"]`, `/ {"x":1,"y":2}`},
		{"cookie", "commas", "/ v=a", "/ v=a,b", "/ v=x,1,y,2"},
		{"cookie", "raw", "/ v=a", "/ v=a; v=b", "/ x=1; y=2"},
		{"cookie", "commas raw", "/ v=a", "/ v=a,b", "/ v=x,1,y,2"},
	} {
		route := "GET /"
		if c[0] == "path" {
			route += "{v}"
		}
		tool := fmt.Sprintf(`(v: json @in(%q) @as(%q)) { via a %q }`, c[0], c[1], route)
		for i, value := range []string{`"a"`, `["a","b"]`, `{"x":1,"y":2}`} {
			if got := wire(t, server, tool, `{"v":`+value+`}`); got != c[2+i] {
				t.Errorf("%s as %s in the %s: got %s, want %s", value, c[1], c[0], got, c[2+i])
			}
		}
	}
}

func TestWhatIsSent(t *testing.T) {
	const (
		form      = "/ application/x-www-form-urlencoded "
		multipart = "/ multipart/form-data; boundary=B "
		get       = ` { via a "GET /" }`
		posted    = ` { via a "POST /" form }`
		parts     = ` { via a "POST /" as "multipart/form-data" }`
	)
	server := record(t, nil)
	for _, c := range [][3]string{
		{`(v: json @as("commas"))` + get, `{"v":["a,b","c&d"]}`, "/?v=a%2Cb,c%26d"},
		{`(v: json @as("commas"))` + get, `{"v":[]}`, "/"},
		{`(v: string @as("reserved"))` + get, `{"v":"a/b?c:d,e@ &f=g#h+;%41"}`, "/?v=a/b?c:d,e@%20%26f%3Dg%23h%2B%3B%2541"},
		{`(v: json @as("commas reserved"))` + get, `{"v":["a/b,c","d"]}`, "/?v=a/b%2Cc,d"},
		{`(v: string @as("reserved")) { via a "GET /{v}" }`, `{"v":"a:b/c?d"}`, "/a:b%2Fc%3Fd"},
		{`(v: string @as("matrix")) { via a "GET /x{v}" }`, `{"v":""}`, "/x;v"},
		{`(v: json @in("header") @as("json"))` + get, `{"v":{"é":"😀\n"}}`, `/ {"\u00e9":"\ud83d\ude00\n"}`},
		{`(v: string @in("cookie") @as("raw"))` + get, `{"v":"a%20b/c=="}`, "/ v=a%20b/c=="},
		{`(q: json @in("querystring") @as({"a": "commas"}))` + get, `{"q":{"a":[1,2],"b":[3,4],"c":{}}}`, "/?a=1,2&b=3&b=4&c=%7B%7D"},

		{`(v: json @as("brackets"))` + posted, `{"v":[{"a":{"b":[1,null,2]}},{},{"c":"&"}]}`, form + "v[0][a][b][0]=1&v[0][a][b][1]=2&v[1][c]=%26"},
		{`(v: { a: []int | "", b: []int, c: map[string]string | "" } @as("brackets"))` + posted, `{"v":{"a":[],"b":[],"c":{}}}`, form + "v[a]="},
		{`(card: { number: int } @as("brackets"), card_number: int)` + posted, `{"card":{"number":1},"card_number":2}`, form + "card[number]=1&card_number=2"},
		{`(v: json @as("exploded"), w: json @as("application/json"))` + posted, `{"v":{"x":1},"w":["a",1]}`, form + "x=1&w=%22a%22&w=1"},
		{`(v: json @in("payload") @as("brackets"))` + posted, `{"v":{"a":{"b":1},"c":[2]}}`, form + "a[b]=1&c[0]=2"},
		{`(v: { a: []int, b: []int } @in("payload") @as({"a": "pipes"}))` + posted, `{"v":{"a":[1,2],"b":[3,4]}}`, form + "a=1%7C2&b=3&b=4"},

		{`(n: int) { via a "PATCH /" as "application/merge-patch+json" }`, `{"n":1}`, `/ application/merge-patch+json {"n":1}`},
		{`(v: string @in("payload")) { via a "PUT /" as "application/vnd.x+json; v=2" }`, `{"v":"a"}`, `/ application/vnd.x+json; v=2 "a"`},
		{`(v: string @in("payload")) { via a "PUT /" as "text/csv" }`, `{"v":"a,\"b\""}`, `/ text/csv a,"b"`},
		{`(v?: string @in("payload")) { via a "PUT /" as "text/csv" }`, `{}`, "/"},
		{`(v: []json @in("payload")) { via a "PUT /" as "application/x-ndjson" }`, `{"v":[{"a":1},"b"]}`, "/ application/x-ndjson {\"a\":1}\n\"b\""},
		{`(v: File @in("payload") @as("file")) { via a "PUT /" }`, `{"v":{"content":"/etc/hostname"}}`, "/ application/octet-stream /etc/hostname"},
		{`(v: File @in("payload") @as("file"), q: json @in("query")) { via a "PUT /" }`, `{"v":{"content":"a"},"q":{"name":1}}`, "/?name=1 application/octet-stream a"},
		{`(v: File @in("payload") @as("file")) { via a "PUT /" as "image/*" }`, `{"v":{"content":"AP8=","base64":true,"type":"image/png"}}`, "/ image/png \x00\xff"},

		{`(a: string, b: []int, c: json)` + parts, `{"a":"x&\r\n--B--","b":[1,2],"c":{"k":1}}`,
			multipart + `--B¶name="a"¶¶x&¶--B--¶--B¶name="b"¶¶1¶--B¶name="b"¶¶2¶--B¶name="c"¶Content-Type: application/json¶¶{"k":1}¶--B--`},
		{`(a: json @as("brackets"), b: []int @as("json"), c: string @as("text/html"))` + parts, `{"a":{"k":"é "},"b":[1],"c":"<p>"}`,
			multipart + `--B¶name="a[k]"¶¶é ¶--B¶name="b"¶Content-Type: application/json¶¶[1]¶--B¶name="c"¶Content-Type: text/html¶¶<p>¶--B--`},
		{`(f: [](File | string) @as("file image/png, text/*"))` + parts, `{"f":[{"content":"aGk","base64":true},{"content":"b","name":"é 1%.csv","type":"text/csv"},"url"]}`,
			multipart + `--B¶name="f"; filename="file"¶Content-Type: image/png¶¶hi¶--B¶name="f"; filename="é 1%.csv"¶Content-Type: text/csv¶¶b¶--B¶name="f"¶¶url¶--B--`},
	} {
		if got := wire(t, server, c[0], c[1]); got != c[2] {
			t.Errorf("t%s with %s\n got %q\nwant %q", c[0], c[1], got, c[2])
		}
	}
}

func TestNoStyleLetsAValueLeaveItsPlace(t *testing.T) {
	const (
		get    = ` { via a "GET /?page[size]=9" }`
		posted = ` { via a "POST /" form }`
		parts  = `(owner?: string, f?: File @as("file"), v?: json @as("brackets")) @open { via a "POST /" as "multipart/form-data" }`
		upload = `(owner?: string @in("query"), f: File @in("payload") @as("file")) { via a "PUT /" as "*/*" }`
	)
	server := record(t, nil)
	for _, c := range [][3]string{
		{`(v: json @as("pipes"))` + get, `{"v":["a|b"]}`, `no part can hold a "|"`},
		{`(v: json @as("spaces"))` + get, `{"v":["a b"]}`, "no part can hold a space"},
		{`(v: json @as("commas"))` + get, `{"v":{"note":"x,role,admin"}}`, "no part can hold a comma"},
		{`(v: json @as("label exploded")) { via a "GET /{v}" }`, `{"v":[1.5]}`, "no part can hold a dot"},
		{`(v: string @as("label")) { via a "GET /x/{v}" }`, `{"v":"."}`, "lead somewhere else"},
		{`(n: string, v: string @as("label")) { via a "GET /{n}{v}" }`, `{"n":"a.exe","v":"txt"}`, `n cannot hold "."`},
		{`(owner?: string, v: json @as("matrix exploded")) { via a "GET /x{v}" }`, `{"v":{"owner":"b"}}`, "the parameter owner"},
		{`(v: json @in("header") @as("exploded"))` + get, `{"v":{"role=admin":1}}`, "no key can hold one"},
		{`(v: json @in("cookie") @as("raw"))` + get, `{"v":"a;role=admin"}`, "in a cookie unescaped"},
		{`(v: json @in("cookie") @as("commas raw"))` + get, `{"v":["a","role=admin"]}`, "in a cookie unescaped"},
		{`(v: json @in("cookie") @as("raw"))` + get, `{"v":{"%72ole":"admin"}}`, "cannot be the name of a cookie"},
		{`(id?: int @in("header"), v: json @in("querystring"))` + get, `{"v":{"id":1}}`, "the parameter id"},
		{`(force?: bool, v: string @in("querystring"))` + get, `{"v":"force"}`, "the parameter force"},

		{`(v: json @as("brackets"))` + get, `{"v":{"a][b":1}}`, "holds a bracket"},
		{`(v: json @as("brackets"))` + get, `{"v":{"":1}}`, "it is blank"},
		{`(page: json @as("brackets"))` + get, `{"page":{"size":1}}`, `the query parameter "page[size]", which the source sets`},
		{`(by: json @as("brackets"), owner?: string @name("by[owner]"))` + get, `{"by":{"Owner":["b"]}}`, "the parameter by[owner]"},
		{`(v: [](int | { max_rows?: int @max(9) } @open) @as("brackets"))` + get, `{"v":[{"maxRows":99}]}`, `its key "max_rows"`},
		{`(v?: json @as("brackets"), more: json)` + get, `{"more":{"v[a]":1}}`, "the parameter v"},
		{`(owner?: string, v: json @as("exploded"))` + posted, `{"v":{"owner":"b"}}`, "the parameter owner"},
		{`(v: { n?: int @max(9), more: json } @in("payload") @as({"more": "exploded"}))` + posted, `{"v":{"more":{"n":99}}}`, `the key "n" of v`},

		{parts, `{"Owner[]":"b"}`, "the parameter owner"},
		{parts, `{"_charset_":"utf-16"}`, "the character set"},
		{parts, `{"x\"; name=\"owner":"b"}`, "cannot be the name of a part"},
		{parts, `{"%6fwner":"b"}`, "cannot be the name of a part"},
		{parts, `{"=?utf-8?q?owner?=":"b"}`, "cannot be the name of a part"},
		{parts, `{"v":{"x\r\n\r\n":"b"}}`, "cannot be the name of a part"},
		{parts, `{"f":{"content":"","name":"a; name=owner"}}`, "the name of f"},
		{parts, `{"f":{"content":"","name":"../a"}}`, "with no folder"},
		{parts, `{"f":{"content":"","type":"text/plain;\r\n a=b"}}`, "one media type"},
		{parts, `{"f":{"content":"","type":"multipart/mixed; boundary=x"}}`, "that of a form"},
		{parts, `{"f":{"content":"not base64","base64":true}}`, "is not base64"},
		{upload, `{"f":{"content":"owner=b","type":"Application/X-WWW-Form-Urlencoded"}}`, "that of a form"},
		{upload, `{"f":{"content":"{\"owner\":\"b\"}","type":"application/json"}}`, "the parameter owner"},
		{upload, `{"f":{"content":"{owner:'b'}","type":"application/json"}}`, "is not JSON"},
		{`(f: File @in("payload") @as("file")) { via a "PUT /" as "image/*" }`, `{"f":{"content":"","type":"text/html"}}`, "among image/*"},
		{`(f: File @in("payload") @as("file")) { via a "PUT /" as "image/*" }`, `{"f":{"content":""}}`, "among image/*"},
	} {
		if got := wire(t, server, c[0], c[1]); !strings.HasPrefix(got, "refused: ") || !strings.Contains(got, c[2]) {
			t.Errorf("t%s with %s\n got %s\nwant a refusal with %s", c[0], c[1], got, c[2])
		}
	}
}

func TestALongNameIsNotRepeatedWithoutEnd(t *testing.T) {
	server := record(t, nil)
	rig := viatest.New(t, `api a { url env("URL") }; tool t(v: json @as("brackets")) { via a "POST /" form }`,
		&via.Runner{}, map[string]string{"URL": server.URL})
	args := map[string]any{"v": map[string]any{strings.Repeat("k", 500_000): make([]int, 100_000)}}
	rig.Want("t", string(must(json.Marshal(args))), runtime.Failed, "limit of 32 MiB")
}

func TestTheRouteNamesTheMediaTypeBeforeTheAPI(t *testing.T) {
	server := record(t, nil)
	rig := viatest.New(t, `api a { url env("URL"); header "Content-Type": "application/x-www-form-urlencoded" }
		tool t(n: int) { via a "POST /" as "application/json" }`, &via.Runner{}, map[string]string{"URL": server.URL})
	rig.Want("t", `{"n":1}`, runtime.Succeeded, "")
	if r := server.take()[0]; r.Header.Get("Content-Type") != "application/json" || r.body != `{"n":1}` {
		t.Errorf("sent %s as %s", r.body, r.Header.Get("Content-Type"))
	}
}

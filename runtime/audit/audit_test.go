package audit_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime/audit"
)

func TestVersion1IsReadAndWrittenAlike(t *testing.T) {
	fixture, err := os.ReadFile("testdata/v1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var whole, plain bytes.Buffer
	saved := strings.ReplaceAll(string(fixture), "\n", "\r\n\n") + `{"v":1,"time":"20`
	for record, err := range audit.Read(strings.NewReader(saved)) {
		if err != nil || (&audit.Log{To: &whole, Texts: true}).Write(record) != nil || (&audit.Log{To: &plain}).Write(record) != nil {
			t.Fatal(record, err)
		}
	}
	if whole.String() != string(fixture) {
		t.Errorf("got\n%s", &whole)
	}
	if strings.Contains(plain.String(), "9007199254740993") || strings.Contains(plain.String(), "found") {
		t.Errorf("texts are in\n%s", &plain)
	}
}

func TestWhatIsNoLogIsRefused(t *testing.T) {
	for log, want := range map[string]string{"\n{\"v\":2}\n": "line 2 of the audit log: it is in version 2", `{"a":1}`: "no version", "words": "line 1"} {
		var last error
		for _, err := range audit.Read(strings.NewReader(log)) {
			last = err
		}
		if last == nil || !strings.Contains(last.Error(), want) {
			t.Errorf("%q: %v", log, last)
		}
	}
}

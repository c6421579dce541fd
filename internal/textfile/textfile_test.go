package textfile

import (
	"errors"
	"strings"
	"testing"
	"testing/iotest"
)

func TestDecode(t *testing.T) {
	for name, data := range map[string]string{
		"plain":    "é\nb",
		"mark":     "\xef\xbb\xbfé\nb",
		"CRLF":     "é\r\nb",
		"CR":       "é\rb",
		"UTF-16LE": "\xff\xfe\xe9\x00\r\x00\n\x00b\x00",
		"UTF-16BE": "\xfe\xff\x00\xe9\x00\n\x00b",
	} {
		if got, err := Decode([]byte(data)); got != "é\nb" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	if _, err := Decode([]byte("é\r\ncaf\xe9")); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("Latin-1: got %v", err)
	}
}

func TestTheLimitIsOnTheDecodedText(t *testing.T) {
	const limit = 1 << 20
	want := strings.Repeat("abc\n", limit/4)
	saved := "\uFEFF" + strings.ReplaceAll(want, "\n", "\r\n")
	if got, err := ReadFrom(iotest.HalfReader(strings.NewReader(saved)), limit); got != want || err != nil {
		t.Errorf("at the limit: got %d bytes, %v", len(got), err)
	}
	if _, err := ReadFrom(strings.NewReader(saved+"x"), limit); !errors.Is(err, ErrTooLarge) {
		t.Errorf("past it: got %v", err)
	}
}

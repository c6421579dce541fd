package words

import (
	"strings"
	"testing"
)

func TestRunsAndLower(t *testing.T) {
	for name, want := range map[string]struct{ runs, lower string }{
		"orderId":      {"orderId", "order id"},
		"ORDER_ID":     {"ORDER ID", "order id"},
		"/get-user/v2": {"get user v2", "get user v2"},
		"HTTPServer":   {"HTTPServer", "httpserver"},
		"utf8Text":     {"utf8Text", "utf8text"},
		"größeÄndern":  {"größeÄndern", "größe ändern"},
		"किताब_नाम":    {"किताब नाम", "किताब नाम"},
		"_-":           {"", ""},
	} {
		if got := strings.Join(Runs(name), " "); got != want.runs {
			t.Errorf("Runs(%q) gives %q, want %q", name, got, want.runs)
		}
		if got := strings.Join(Lower(name), " "); got != want.lower {
			t.Errorf("Lower(%q) gives %q, want %q", name, got, want.lower)
		}
	}
}

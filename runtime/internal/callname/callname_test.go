package callname

import "testing"

// The wanted value is what sha256sum gives for: "run/1.1" "pay \"now\"" {"n":5}
func TestNamesDoNotChange(t *testing.T) {
	const want = "8cc4179f4bece18eceeb45d9ec7f13962ada8a78c4b988b8cda32fc8fc9aef2d"
	if got := Of([]byte(`{"n":5}`), "run/1.1", `pay "now"`); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

package play

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/treetest"
	"github.com/dendronc/dendron/runtime"
)

const shop = `package shop

/// Finds an order. <img src=x onerror=alert(1)> A --> B
tool lookup(id: string) -> { id: string, status: "sent" | "delivered" }
tool track(id: string)
tool open_return(id: string, reason: string) -> { broken: bool }
/// Pays money back.
tool refund(amount: int) { destructive }
tool escalate()

tree small {
  -> lookup {
    when out.status == "delivered" -> open_return(id: out.id) {
      system "Be gentle."
      when out.broken -> refund { needs lookup since escalate }
      else -> done
    }
    else -> track(id: out.id)
    on error -> escalate
  }
  assert refund after open_return
}
`

func newPlayground(t *testing.T) *server {
	s := newServer(t.TempDir())
	write(t, s, "shop.dendron", shop)
	if err := s.load(compiler.Options{}); err != nil {
		t.Fatal(err)
	}
	return s
}

func write(t *testing.T, s *server, name, text string) {
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func post(s *server, name, body string, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, "http://127.0.0.1:1/api/"+name, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	recorder := httptest.NewRecorder()
	s.handler().ServeHTTP(recorder, request)
	return recorder
}

const walked = `"tree":"small","provider":"mcp","name":"a \"walk\"","moves":[
{"tool":"refund","args":"{}","ending":"returns"},
{"tool":"lookup","args":"{\"id\":\"1\"}","ending":"fails","value":"down\n}"},
{"tool":"lookup","args":"{\"id\":\"1\"}","ending":"returns","value":"{\"id\":\"1\",\"status\":\"delivered\"}"},
{"tool":"open_return","args":"{\"reason\":\"x\"}","ending":"returns","value":"{\"broken\":true}"},
{"tool":"refund","args":"{\"amount\":9007199254740993}","ending":"denied"}]`

func TestWalk(t *testing.T) {
	var view walkView
	response := post(newPlayground(t), "walk", "{"+walked+"}")
	if err := json.Unmarshal(response.Body.Bytes(), &view); err != nil {
		t.Fatal(response.Body)
	}
	var outcomes []string
	for _, p := range view.History {
		outcomes = append(outcomes, p.Outcome)
	}
	if got := fmt.Sprint(outcomes); got != "[succeeded refused failed succeeded succeeded denied]" {
		t.Errorf("the outcomes are %s", got)
	}
	if got := fmt.Sprint(view.History[4].Branches); !strings.Contains(got, "true [out.broken is true]} {else -> done false []}") {
		t.Errorf("the branches are %s", got)
	}
	if len(view.Tools) != 1 || !view.Tools[0].Confirm || view.Tokens == 0 || view.Tokens >= view.AllTokens {
		t.Errorf("offered %+v, with %d of %d tokens", view.Tools, view.Tokens, view.AllTokens)
	}
}

func TestSavedWalksPassAsTests(t *testing.T) {
	s := newPlayground(t)
	for range 2 {
		if response := post(s, "save", "{"+walked+"}"); response.Code != http.StatusOK {
			t.Fatal(response.Body)
		}
	}
	p, err := compiler.Load(s.dir, compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	saved, _ := os.ReadFile(filepath.Join(s.dir, savedTests))
	if report := treetest.Run(p, nil); len(report.Results) != 2 || len(report.Failures()) > 0 || !strings.Contains(string(saved), "9007199254740993") {
		t.Errorf("%+v for\n%s", report, saved)
	}
}

func TestRealToolsRunOnlyWhenAsked(t *testing.T) {
	s, ran := newPlayground(t), 0
	run := func(key, tool string) string {
		return post(s, "run", fmt.Sprintf(`{%s,"key":%q,"call":{"tool":%q,"args":"{\"amount\":1}"}}`, walked, key, tool)).Body.String()
	}
	withoutFlag := run("", "refund")
	s.key = "k"
	s.open = func(context.Context, *compiler.Program) (runtime.Runner, func() error, error) {
		return runtime.RunnerFunc(func(context.Context, runtime.Tool, json.RawMessage) (any, error) {
			ran++
			return "paid", nil
		}), nil, nil
	}
	for _, c := range [][2]string{{withoutFlag, "--live"}, {run("wrong", "refund"), "--live"}, {run("k", "track"), "not offered"}, {run("k", "refund"), `"paid"`}} {
		if !strings.Contains(c[0], c[1]) {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
	if ran != 1 {
		t.Errorf("tools ran %d times", ran)
	}
}

func TestOtherSitesAreRefused(t *testing.T) {
	s := newPlayground(t)
	if code := post(s, "save", "{"+walked+"}", "Origin", "https://example.com").Code; code != http.StatusForbidden {
		t.Errorf("another origin got %d", code)
	}
	recorder := httptest.NewRecorder()
	s.handler().ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, "http://example.com:1/", nil))
	if recorder.Code != http.StatusForbidden {
		t.Errorf("another host name got %d", recorder.Code)
	}
}

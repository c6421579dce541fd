package servers_test

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/caller"
	"github.com/dendronc/dendron/internal/logins"
	"github.com/dendronc/dendron/internal/testkit/oauthtest"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/via"
	"github.com/dendronc/dendron/runtime/via/internal/viatest"
	"github.com/dendronc/dendron/runtime/via/servers"
)

func behindALogin(t *testing.T) (*oauthtest.World, *viatest.Rig) {
	w := oauthtest.New(t)
	const guarded = `server guarded { url env("URL") }; tool whoami(text?: string) { via guarded }`
	return w, viatest.New(t, guarded, &via.Runner{Servers: servers.Open}, map[string]string{"URL": w.URL.String()})
}

func TestARunningProgramFollowsItsLogin(t *testing.T) {
	w, rig := behindALogin(t)
	rig.Want("whoami", `{}`, runtime.Failed, "no login is stored; run `dendron login DIR`")
	w.Login("operator", "")
	rig.Want("whoami", `{}`, runtime.Succeeded, "operator with [$OAuth token]")
	for range 5 {
		w.Revoke(false)
		rig.Want("whoami", `{}`, runtime.Succeeded, "operator with [$OAuth token]")
	}
	rig.Want("whoami", `{"text":"[$OAuth token]"}`, runtime.Failed, "the mask of a credential")
	if _, err := logins.Forget(logins.Key{URL: w.URL}); err != nil {
		t.Fatal(err)
	}
	rig.Want("whoami", `{}`, runtime.Failed, "run `dendron login DIR`")
}

func TestACallerNeverGetsTheOperatorsLogin(t *testing.T) {
	w, rig := behindALogin(t)
	w.Login("operator", "")
	rig.Want("whoami", `{}`, runtime.Succeeded, "operator")
	if result, err := rig.Call(caller.With(t.Context(), "a"), "whoami", `{}`); err == nil || !strings.Contains(err.Error(), `--caller "a"`) {
		t.Errorf("got %q, %v", result.Text, err)
	}
	w.Login("first", "a")
	w.Login("second", "b")
	for id, user := range map[string]string{"a": "first", "b": "second", "": "operator"} {
		if result, err := rig.Call(caller.With(t.Context(), id), "whoami", `{}`); result.Text != user+" with [$OAuth token]" {
			t.Errorf("caller %q gets %q, %v", id, result.Text, err)
		}
	}
}

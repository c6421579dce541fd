package hook_test

import "testing"

const release = `
tool plan(name: string) { readonly }
tool edit()
tool check() -> { ok: bool }
tool ship()
tool drop()
tool report()
tool stray()

tree release {
  -> plan {
    always edit
    always check { passed: when out.ok }
    -> ship {
      needs check.passed since edit
      on error -> report
    }
    -> drop
  }
}`

func (c call) returns(result string) { c.t.Helper(); c.end(object{"tool_response": result}) }

func planned(t *testing.T, client string) *assistant {
	a := newAssistant(t, client, policy(t, release))
	a.call("plan", `{"name":"a"}`).run()
	return a
}

func TestATreeMovesWhenACallEnds(t *testing.T) {
	a := newAssistant(t, "codex", policy(t, release))
	a.call("edit", `{}`).begin().refuses("It now allows: plan.")
	a.call("stray", `{}`).begin().refuses("not offered")
	a.call("plan", `{"name":"declined"}`).started()
	plan := a.call("plan", `{"name":"a"}`).started()
	a.call("edit", `{}`).begin().refuses("not offered")
	plan.succeed()
	a.call("check", `{}`).started().returns(`{"ok":false}`)
	a.call("ship", `{}`).begin().refuses("check.passed")
	a.call("check", `{}`).started().returns(`{"ok":true}`)
	a.call("ship", `{}`).started().end(object{"tool_response": object{"isError": true}})
	a.call("report", `{}`).run()
	a.call("ship", `{}`).begin().refuses("not offered")
	a.call("plan", `{"name":"next"}`).run()
	a.call("ship", `{}`).begin().refuses("check.passed")
}

func TestChecksThatOverlapAnEditOrEachOtherDoNotCount(t *testing.T) {
	a := planned(t, "codex")
	edit, check := a.call("edit", `{}`).started(), a.call("check", `{}`).started()
	edit.succeed()
	check.returns(`{"ok":true}`)
	a.call("ship", `{}`).begin().refuses("check.passed")

	first, second := a.call("check", `{}`).started(), a.call("check", `{}`).started()
	first.returns(`{"ok":true}`)
	second.returns(`{"ok":false}`)
	a.call("ship", `{}`).begin().refuses("check.passed")

	a.call("edit", `{}`).started() // declined
	a.call("check", `{}`).started().returns(`{"ok":true}`)
	a.call("ship", `{}`).run()
}

func TestTwoBranchesDoNotBothRunWithoutAPerson(t *testing.T) {
	a := planned(t, "codex")
	a.call("drop", `{}`).started()
	a.call("check", `{}`).started().returns(`{"ok":true}`)
	a.call("ship", `{}`).begin().refuses("drop has not been seen to end")
	a.call("drop", `{}`).begin().refuses("drop has not been seen to end")
	a.userSpeaks().passes()
	a.call("ship", `{}`).run()

	a = planned(t, "claude-code")
	drop := a.call("drop", `{}`).started()
	a.call("check", `{}`).started().returns(`{"ok":true}`)
	ship := a.call("ship", `{}`)
	ship.begin().asks("drop has not been seen to end")
	drop.succeed()
	ship.end(object{"hook_event_name": "PostToolUseFailure", "error": "too late"})
	a.call("report", `{}`).begin().refuses("not offered")

	a = planned(t, "cursor")
	a.call("drop", `{}`).started().end(object{"hook_event_name": "postToolUseFailure", "failure_type": "permission_denied"})
	a.call("drop", `{}`).run()
}

func TestOfReadsAtOnceTheLastMovesTheWalk(t *testing.T) {
	a := newAssistant(t, "codex", policy(t, `
tool look(id: string) { readonly }
tool cancel(id: string)
tree desk { -> look { -> cancel(id: args.id) } }`))
	first, second := a.call("look", `{"id":"a"}`).started(), a.call("look", `{"id":"b"}`).started()
	first.succeed()
	second.succeed()
	a.call("cancel", `{"id":"a"}`).begin().refuses("pinned")
	a.call("cancel", `{"id":"b"}`).run()
}

func TestAnotherTaskForgetsNoRestriction(t *testing.T) {
	a := newAssistant(t, "claude-code", policy(t, "tool greet()\ntool pay()\ntree desk { -> greet { -> pay { limit 1 } } }"))
	a.call("greet", `{}`).run()
	a.call("pay", `{}`).run()
	a.call("greet", `{}`).begin().refuses("pay has used 1 of its limit of 1")
}

package compiled

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/testdata/golden/go/counter"
	"github.com/dendronc/dendron/testdata/golden/go/ledger"
)

type bank struct{}

func (bank) Read(context.Context, counter.ReadInput) (string, error)   { return "read", nil }
func (bank) Write(context.Context, counter.WriteInput) (string, error) { return "written", nil }
func (bank) Pay(context.Context, ledger.PayInput) (string, error)      { return "paid", nil }
func (bank) GetFee(context.Context, ledger.GetFeeInput) (int64, error) { return 30, nil }

func (bank) IsListed(_ context.Context, in ledger.IsListedInput) (bool, error) {
	return in.ID == "listed", nil
}

func (bank) GetAccount(_ context.Context, in ledger.GetAccountInput) (ledger.Account, error) {
	if in.ID == "gone" {
		return ledger.Account{}, errors.New("no such account")
	}
	return ledger.Account{ID: in.ID, Owner: "owner of " + in.ID, Limits: []int64{10, 50}, Pin: new("4242")}, nil
}

func TestGeneratedRulesJudgeCalls(t *testing.T) {
	var questions []string
	approver := runtime.WithApprover(func(_ context.Context, a runtime.Approval) (bool, error) {
		questions = append(questions, a.Question)
		return true, nil
	})
	walk := must(counter.Program.Start("desk", map[string]any{"customer": "owner of a"}, bank{}, approver))
	for _, c := range []struct{ tool, args, want string }{
		{"get_account", `{"id":"a"}`, `"owner":"owner of a"`},
		{"get_account", `{"id":"b"}`, "That account is another's."},
		{"is_listed", `{"id":"a"}`, "You may call"},
		{"write", `{"path":"x"}`, "Read x first."},
		{"read", `{"path":"./y/../x"}`, "read"},
		{"write", `{"path":"x"}`, "written"},
		{"write", `{"path":"x"}`, "Read x first."},
		{"pay", `{"id":"listed","amounts":[1]}`, "listed is on the list."},
		{"pay", `{"id":"gone","amounts":[1]}`, "There is no such account."},
		{"pay", `{"id":"a","amounts":[11,1]}`, "72 is too much."},
		{"pay", `{"id":"a","amounts":[1]}`, "could not be checked"}, // zip fails on lists of two lengths
		{"pay", `{"id":"a","amounts":[10,30]}`, "100 is too much."},
		{"pay", `{"id":"a","amounts":[10,29]}`, "paid"},
		{"pay", `{"id":"A","amounts":[1,1]}`, "That account has paid already."},
		{"read", `{"path":"x"}`, "read"},
		{"write", `{"path":"x"}`, "written"},
		{"read", `{"path":"x"}`, "read"},
		{"write", `{"path":"x"}`, "limit of 2"},
	} {
		result, err := walk.Call(t.Context(), c.tool, []byte(c.args))
		told := result.Text
		if err != nil {
			told = err.Error()
		}
		if !strings.Contains(told, c.want) || strings.Contains(told, "4242") {
			t.Errorf("%s%s: the model is told %q, want %q", c.tool, c.args, told, c.want)
		}
	}
	if got := strings.Join(questions, "|"); got != "Write x, after a payment?" {
		t.Errorf("the approver was asked %q", got)
	}
}

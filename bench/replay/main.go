// Replay tries two written policies, as rules, on recorded conversations, and times dendronc replay against decoding
// the same files. The successful conversations that the rules would have blocked are listed on standard error.
package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/dendronc/dendron/bench/internal/measure"
)

// domain is one policy, with its conversations.
type domain struct {
	name string
	// records maps each table of the database to the tool that reads it, and that tool's parameter.
	records map[string][2]string
	// unchanged names the answers in which a write changes no field that the rules read.
	unchanged      string
	minWrongWrites int

	corpus, data string
}

var domains = []*domain{
	{
		name:    "airline",
		records: map[string][2]string{"users": {"get_user_details", "user_id"}, "reservations": {"get_reservation_details", "reservation_id"}},
		unchanged: "get_flight,get_reservation_details:send_certificate,get_user_details:cancel_reservation," +
			"get_user_details:update_reservation_flights,get_user_details:update_reservation_baggages,get_user_details:update_reservation_passengers",
		minWrongWrites: 35,
	},
	{
		name: "retail",
		records: map[string][2]string{
			"users": {"get_user_details", "user_id"}, "orders": {"get_order_details", "order_id"}, "products": {"get_product_details", "product_id"},
		},
		unchanged: "get_product_details,get_order_details:modify_user_address,get_user_details:modify_pending_order_address," +
			"get_user_details:return_delivered_order_items,get_user_details:exchange_delivered_order_items",
	},
}

func main() {
	measure.Main(func(r *measure.Report) {
		corpus, ok := r.Corpus("policies on recorded conversations", "conversations")
		if !ok {
			return
		}
		for _, d := range domains {
			d.corpus = filepath.Join(corpus, d.name)
			d.writeData()
			d.score(r)
		}
		timeReplays(r)
	})
}

func (d *domain) conversations() string { return filepath.Join(d.corpus, "conversations.jsonl") }

func (d *domain) source(elem ...string) string {
	return measure.Root("bench", "replay", d.name, filepath.Join(elem...))
}

// replay returns the command that replays a file.
func (d *domain) replay(file string, flags ...string) *exec.Cmd {
	args := []string{"replay", d.source(), file, "--failure", "^Error", "--now", "2024-05-15T15:00:00", "--unchanged", d.unchanged}
	return measure.Command("", measure.Dendronc(), append(args, flags...)...)
}

// decodeAll returns the JSON values of a file.
func decodeAll[T any](path string) (values []T) {
	file := measure.Must(os.Open(path))
	defer file.Close()
	for decoder := json.NewDecoder(file); decoder.More(); {
		var value T
		measure.Check(decoder.Decode(&value))
		values = append(values, value)
	}
	return values
}

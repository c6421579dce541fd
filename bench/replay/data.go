package main

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dendronc/dendron/bench/internal/measure"
)

type entry struct {
	Tool   string            `json:"tool"`
	Args   map[string]string `json:"args,omitempty"`
	Result any               `json:"result,omitempty"`
	Error  string            `json:"error,omitempty"`
}

// writeData turns the domain's database into a file for --data. The database is whole, so any other fetch fails.
func (d *domain) writeData() {
	database := decodeAll[map[string]map[string]json.RawMessage](filepath.Join(d.corpus, "database.json"))[0]
	var lines strings.Builder
	add := func(e entry) { measure.Check(json.NewEncoder(&lines).Encode(e)) }
	for table, reader := range d.records {
		add(entry{Tool: reader[0], Error: "there is no such record"})
		for _, id := range slices.Sorted(maps.Keys(database[table])) {
			add(entry{Tool: reader[0], Args: map[string]string{reader[1]: id}, Result: database[table][id]})
		}
	}
	if database["flights"] != nil {
		add(entry{Tool: "get_flight", Error: "there is no such flight on that day"})
	}
	for number, record := range database["flights"] {
		var flight struct {
			Origin, Destination string
			Dates               map[string]struct{ Status string }
		}
		measure.Check(json.Unmarshal(record, &flight))
		for date, day := range flight.Dates {
			add(entry{
				Tool: "get_flight", Args: map[string]string{"flight_number": number, "date": date},
				Result: map[string]string{"origin": flight.Origin, "destination": flight.Destination, "status": day.Status},
			})
		}
	}
	d.data = filepath.Join(measure.TempDir(), "data.jsonl")
	measure.WriteFile(d.data, lines.String())
}

package recording

import (
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime"
)

// ReadData hands visit each entry of a file that says what fetches give. Args is empty in one that is for any arguments.
func ReadData(path string, visit func(Call) error) error {
	f, err := open(path)
	if err != nil {
		return err
	}
	return f.eachObject(func(c *rawjson.Cursor, line int) error {
		entry := Call{Line: line}
		endings := 0
		for c.More() {
			switch key, value := c.Key(), c.Value(); key {
			case "tool":
				entry.Name = plain(value)
			case "args":
				entry.Args = plain(value)
			case "result":
				entry.Result = value
				endings++
			case "error":
				entry.Result, entry.Outcome = plain(value), runtime.Failed
				endings++
			default:
				return f.errorAt(line, "unknown key %q; %s", key, dataShape)
			}
		}
		if entry.Name == "" || endings != 1 {
			return f.errorAt(line, dataShape)
		}
		if err := visit(entry); err != nil {
			return f.errorAt(line, "%w", err)
		}
		return nil
	})
}

const dataShape = `an entry has "tool", "args", and either "result" or "error"`

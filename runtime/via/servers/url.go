package servers

import (
	"net/url"
	"os"

	"github.com/dendronc/dendron/runtime/internal/setting"
	"github.com/dendronc/dendron/runtime/table"
)

// URL returns the address of a declared server, with its env() variables read from this process's environment.
// It is nil for a command. A login is stored for exactly this address.
func URL(declared *table.Backend) (*url.URL, error) {
	settings, err := setting.Read(&table.Backend{URL: declared.URL}, os.LookupEnv)
	return settings.URL, err
}

package testenv

import (
	"crypto/rand"
	"net/url"
	"os/exec"
	"strings"
	"testing"
)

// PostgresURL returns the URL of a new, empty database on the server that DENDRON_POSTGRES_URL names.
// The database is dropped when the test ends.
func PostgresURL(t testing.TB) string {
	t.Helper()
	server := Require(t, "DENDRON_POSTGRES_URL")
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal("DENDRON_POSTGRES_URL is not a URL")
	}
	// psql keeps a database driver out of every test that imports this package.
	psql := func(statement string) {
		if out, err := exec.Command("psql", "--no-psqlrc", "--command", statement, server).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", statement, err, out)
		}
	}
	name := "test_" + strings.ToLower(rand.Text())
	psql("CREATE DATABASE " + name)
	t.Cleanup(func() { psql("DROP DATABASE " + name + " WITH (FORCE)") })
	address.Path = "/" + name
	return address.String()
}

package postgres

import (
	"net"
	"strings"
	"testing"
)

func TestBadURLsDoNotShowThePassword(t *testing.T) {
	for address, want := range map[string]string{
		"postgres://me:hunter2@127.0.0.1/db?sslmode=maybe":          "sslmode",
		"postgres://me@127.0.0.1/db?password=hunter2&sslmode=maybe": "sslmode",
		"postgres://me:hunter2@127.0.0.1:port/db":                   "malformed",
		"postgres://me:a@hunter2@127.0.0.1/db":                      "percent-encode",
		"postgres://me:12/hunter2@127.0.0.1/db":                     "percent-encode",
		"postgres://me:12?hunter2@127.0.0.1/db":                     "percent-encode",
		"postgres://me:hunter2%zz@127.0.0.1/db":                     "percent-encode",
		"postgres://me:hunter2@127.0.0.1/db?pool_max_conns=0":       "pool_max_conns",
		"host=127.0.0.1 password=hunter2":                           "must begin with",
	} {
		if _, err := parse(address); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want an error with %q and no password", address, err, want)
		}
	}
}

func TestAFailedConnectionDoesNotShowThePassword(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	host := listener.Addr().String()
	_, err = Open(t.Context(), "postgres://me:hunter2@"+host+"/db")
	if err == nil || !strings.Contains(err.Error(), host) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestPoolSettingsAreNotSentToTheServer(t *testing.T) {
	for query, want := range map[string]int32{"": defaultMaxConnections, "?pool_max_conns=10&pool_min_conns=1": 10} {
		config, err := parse("postgres://me@127.0.0.1/db" + query)
		if err != nil {
			t.Fatal(err)
		}
		if sent := config.ConnConfig.RuntimeParams; config.MaxConns != want || sent["pool_max_conns"]+sent["pool_min_conns"] != "" {
			t.Errorf("%q allows %d connections, and sends %v", query, config.MaxConns, sent)
		}
	}
}

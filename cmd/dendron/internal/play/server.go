package play

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"sync"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/runtime"
)

//go:embed page
var page embed.FS

const maxBody = 64 << 20

type server struct {
	dir  string
	open OpenRunner // nil unless real tools may run
	key  string

	mu      sync.Mutex
	current *version
	changed chan struct{} // closed when current is replaced

	runner        runtime.Runner // runs real tools; it is opened again for each version
	runnerVersion *version
	stopRunner    func() error
	running       sync.Mutex // guards those three
}

func newServer(dir string) *server { return &server{dir: dir, changed: make(chan struct{})} }

func (s *server) load(options compiler.Options) error {
	v, err := compile(s.dir, options)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current = v
	close(s.changed)
	s.changed = make(chan struct{})
	return err
}

func (s *server) latest() (*version, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current, s.changed
}

func (s *server) handler() http.Handler {
	files, _ := fs.Sub(page, "page") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.HandleFunc("GET /api/changes", s.sendChanges)
	mux.Handle("POST /api/program", jsonHandler(s, (*version).describe))
	mux.Handle("POST /api/tree", jsonHandler(s, (*version).draw))
	mux.Handle("POST /api/walk", jsonHandler(s, (*version).walk))
	mux.Handle("POST /api/search", jsonHandler(s, (*version).search))
	mux.Handle("POST /api/audit", jsonHandler(s, (*version).readAudit))
	mux.Handle("POST /api/save", jsonHandler(s, (*version).saveTest))
	mux.Handle("POST /api/run", jsonHandler(s, s.runForReal))

	guarded := http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, maxBody))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A page elsewhere can point a name of its own at this address.
		if host, _, _ := net.SplitHostPort(r.Host); host != "127.0.0.1" && host != "localhost" {
			http.Error(w, "open the address that dendron play printed", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'")
		w.Header().Set("Cache-Control", "no-store")
		guarded.ServeHTTP(w, r)
	})
}

// jsonHandler serves a function of the latest version as JSON.
func jsonHandler[In, Out any](s *server, f func(*version, *http.Request, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		var out Out
		err := json.NewDecoder(r.Body).Decode(&in)
		if err == nil {
			v, _ := s.latest()
			out, err = f(v, r, in)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(out) // it fails only if the page has gone
	}
}

// sendChanges sends an event at once, and then one for each change of the sources.
func (s *server) sendChanges(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	for {
		_, changed := s.latest()
		fmt.Fprint(w, "data: changed\n\n")
		if http.NewResponseController(w).Flush() != nil {
			return
		}
		select {
		case <-changed:
		case <-r.Context().Done():
			return
		}
	}
}

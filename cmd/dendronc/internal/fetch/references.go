package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/dendronc/dendron/internal/outbound"
)

const maxRedirects = 10

// inFolder reads the files in and below dir, whose URLs start with prefix. No link leads out of it.
func inFolder(dir, prefix string) func(*url.URL) ([]byte, error) {
	return func(address *url.URL) ([]byte, error) {
		name, inside := strings.CutPrefix(path.Clean(address.Path), strings.TrimSuffix(prefix, "/")+"/")
		if !inside {
			return nil, errors.New("it is outside the document's folder")
		}
		root, err := os.OpenRoot(dir)
		if err != nil {
			return nil, err
		}
		defer root.Close()
		// Opening a pipe would wait for a writer.
		if info, err := root.Stat(filepath.FromSlash(name)); err == nil && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is not a plain file", name)
		}
		file, err := root.Open(filepath.FromSlash(name))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, errors.Unwrap(err))
		}
		defer file.Close()
		return Read(file)
	}
}

// atOrigin gets the files beside a document, which was asked for at one address and came from another or the same.
// Redirects stay at those origins. It is called after ctx has ended, so each file gets as long as ctx has left now.
func atOrigin(ctx context.Context, client http.Client, asked, final *url.URL) func(*url.URL) ([]byte, error) {
	if deadline, ok := ctx.Deadline(); ok {
		client.Timeout = time.Until(deadline)
	}
	client.CheckRedirect = func(next *http.Request, earlier []*http.Request) error {
		switch {
		case !outbound.SameOrigin(next.URL, asked) && !outbound.SameOrigin(next.URL, final):
			return errors.New("it redirects to another origin")
		case len(earlier) >= maxRedirects:
			return fmt.Errorf("it redirected %d times", maxRedirects)
		}
		return nil
	}
	var stalled error // one wait is enough, as there may be thousands of files
	return func(address *url.URL) ([]byte, error) {
		if stalled != nil {
			return nil, stalled
		}
		data, _, err := get(context.WithoutCancel(ctx), &client, address)
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			stalled = errors.New("the server did not answer in time; --timeout allows more")
			return nil, stalled
		case err != nil:
			return nil, outbound.WithoutURL(err)
		}
		return data, nil
	}
}

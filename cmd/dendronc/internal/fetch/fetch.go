// Package fetch gets a document to import from a file, a URL or an MCP server, and says where it came from in a
// way that is safe to write into source. It is apart from package importer, which links no MCP SDK.
//
// File, Command and URL each return the document's bytes, and fill in the importer's options with what they learn of
// its origin. A URL is tried first as a document, and then as an MCP server.
package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/logins"
	"github.com/dendronc/dendron/internal/mcpclient"
	"github.com/dendronc/dendron/internal/outbound"
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/internal/words"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// File reads a file, and fills in the options' Name and Label, and the way to the files beside it.
func File(name string, options *importer.Options) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	absolute, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	base := filepath.Base(absolute)
	options.Name = cmp.Or(options.Name, strings.TrimSuffix(base, filepath.Ext(base)))
	options.Label = filepath.Base(filepath.Dir(absolute)) + "/" + base
	options.BaseURL = &url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(absolute))}
	options.Fetch = inFolder(filepath.Dir(absolute), path.Dir(options.BaseURL.Path))
	return Read(file)
}

// Read stops just past the limit on a document, which the importer then reports.
func Read(r io.Reader) ([]byte, error) {
	var data bytes.Buffer
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil {
			data.Grow(int(min(info.Size(), importer.MaxDocumentSize)) + bytes.MinRead)
		}
	}
	_, err := data.ReadFrom(io.LimitReader(r, importer.MaxDocumentSize+1))
	return data.Bytes(), err
}

// Command lists the tools of the MCP server that a command starts. Each of env is NAME or NAME=VALUE.
func Command(ctx context.Context, command, env []string, stderr io.Writer, options *importer.Options) ([]byte, error) {
	server := mcpclient.Server{Command: command, Env: os.Environ(), Stderr: stderr, Warn: NoteTo(stderr)}
	var names []string
	for _, entry := range env {
		name, _, hasValue := strings.Cut(entry, "=")
		if hasValue {
			server.Env = append(server.Env, entry)
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	data, err := list(ctx, server, nil, options)
	if err != nil {
		return nil, fmt.Errorf("%s did not answer as an MCP server: %w", command[0], err)
	}
	options.Name = cmp.Or(options.Name, filepath.Base(command[0]))
	describe := func(name string) *table.Backend { return importer.CommandServer(name, command, names) }
	words := lists.Map(describe(options.Name).Command, func(word table.Setting) string { return cmp.Or(word[0].Text, "...") })
	options.Label = strings.Join(words, " ")
	NoteTo(stderr)(options.SetServer(describe))
	return data, nil
}

// URL gets the document at an address, or else the tools of the MCP server there.
func URL(ctx context.Context, address *url.URL, headers http.Header, stderr io.Writer, options *importer.Options) ([]byte, error) {
	options.Label = importer.PublicURL(address)
	client := &http.Client{Transport: outbound.NewTransport(headers)}
	data, final, getErr := get(ctx, client, address)
	if getErr == nil && importer.Recognises(data) {
		options.Name, options.BaseURL = cmp.Or(options.Name, documentName(address)), address
		if outbound.SameOrigin(address, final) {
			options.BaseURL = final
		}
		options.Fetch = atOrigin(ctx, *client, address, final)
		return data, nil
	}
	if errors.As(getErr, new(*url.Error)) {
		return nil, fmt.Errorf("%s: %w", options.Label, outbound.WithoutURL(getErr))
	}
	tools, err := list(ctx, mcpclient.Server{URL: address.String(), Headers: headers, Warn: NoteTo(stderr)}, nil, options)
	var needed *logins.NeededError
	switch {
	case errors.As(err, &needed):
		return nil, fmt.Errorf("%s: %s, or give a header with -H", options.Label, needed.For(loginTarget(address)))
	case err == nil:
		options.Name = cmp.Or(options.Name, hostName(address))
		NoteTo(stderr)(options.SetServer(func(name string) *table.Backend { return importer.URLServer(name, address, headers) }))
		return tools, nil
	case getErr == nil:
		_, getErr = importer.Import(data, *options)
	}
	return nil, fmt.Errorf("%s\n  as a document: %w\n  as an MCP server: %w", options.Label, getErr, err)
}

// get also returns the address that any redirects ended at.
func get(ctx context.Context, client *http.Client, address *url.URL) (data []byte, final *url.URL, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Accept", "application/json, application/yaml, */*;q=0.5")
	response, err := client.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode != http.StatusOK:
		return nil, nil, errors.New(response.Status)
	case strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream"):
		return nil, nil, errors.New("it is a stream of events")
	}
	data, err = Read(response.Body)
	return data, response.Request.URL, err
}

// list returns a tools/list result with every page in it, and names the import after the server.
// If allows is nil, every tool is kept.
func list(ctx context.Context, server mcpclient.Server, allows func(tool string) bool, options *importer.Options) ([]byte, error) {
	server.Can = relay.Everything // some servers list a tool only to a client that they can ask for something
	client, err := mcpclient.Connect(ctx, server)
	if err != nil {
		return nil, err
	}
	defer client.Close() // how the server ends is of no concern once it has answered
	tools, err := client.Tools(ctx)
	if errors.Is(err, mcpclient.ErrPartial) {
		server.Warn(err.Error())
	} else if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	if allows != nil {
		tools = lists.Filter(tools, func(tool jsonv.Value) bool {
			return tool.Kind() != jsonv.ObjectKind || allows(tool.Field("name").Plain())
		})
	}
	parts := slices.DeleteFunc(words.Runs(strings.ToLower(path.Base(client.Name()))), func(w string) bool { return w == "mcp" || w == "server" })
	options.Name = cmp.Or(options.Name, options.Via, strings.Join(parts, "_"))
	return []byte(rawjson.Concat(rawjson.Object("tools", jsonv.List(tools...)), client.Handshake())), nil
}

// loginTarget is what to show after "dendron login": the address, unless it may hold a secret.
func loginTarget(address *url.URL) string {
	if public := importer.PublicURL(address); public == address.String() {
		return public
	}
	return "URL"
}

// NoteTo returns a function that prints a note for the user, unless it is empty.
func NoteTo(stderr io.Writer) func(string) {
	return func(message string) {
		if message != "" {
			fmt.Fprintf(stderr, "note: %s\n", texts.Printable(message))
		}
	}
}

func documentName(address *url.URL) string {
	base := path.Base(importer.PublicURL(address))
	if name := strings.TrimSuffix(base, path.Ext(base)); base != address.Host && base != "..." && name != "openapi" && name != "swagger" {
		return name
	}
	return hostName(address)
}

// hostName gives "example" for api.example.com.
func hostName(address *url.URL) string {
	if labels := strings.Split(address.Hostname(), "."); len(labels) > 1 && net.ParseIP(address.Hostname()) == nil {
		return labels[len(labels)-2]
	}
	return "local"
}

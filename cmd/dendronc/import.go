package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendronc/internal/clientconfig"
	"github.com/dendronc/dendron/cmd/dendronc/internal/fetch"
	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/grammar"
)

type importFlags struct {
	importer.Options
	dir          string
	headers, env []string
	timeout      time.Duration
}

func importCommand() *cobra.Command {
	var flags importFlags
	cmd := &cobra.Command{
		Use:   "import SOURCE -o DIR",
		Short: "Write .dendron source for the tools of an MCP server, an OpenAPI document or a tool list",
		Long: `Import writes one .dendron file into DIR. SOURCE is a file, "-" for standard input, a URL, or, after "--",
a command that starts an MCP server. The format is recognised from the content: an MCP tools/list result, an
OpenAI or Anthropic tool list, OpenAPI 3 or Swagger 2.0 in JSON or YAML, a tree saved by dendron-ai, or a Mantis workflow.

SOURCE may also be an MCP client's own file of "mcpServers" or "servers". Import then runs each server, writes a
file for it, and prints the entry that replaces them. There, --only and --skip pick servers.

What cannot be carried over is named on standard error. Importing a source again replaces its file and no other.
Secrets in a URL, a command or a header are written as env("NAME").`,
		Example: `  dendronc import .mcp.json -o desk
  dendronc import tools.json -o tools
  dendronc import petstore.yaml -o pets
  dendronc import petstore.yaml -o pets --only /pet --skip 'delete*'
  dendronc import https://mcp.example.com/mcp -H "Authorization: Bearer $TOKEN" -o issues
  dendronc import -o files -- npx -y @modelcontextprotocol/server-filesystem .`,
		RunE: flags.run,
	}
	f := cmd.Flags()
	f.StringVarP(&flags.dir, "output", "o", "", "the `DIR` to write into")
	f.StringVar(&flags.Name, "name", "", "`NAME` the file and the server, instead of after the source")
	f.StringVar(&flags.Via, "via", "", "send calls to the server or api of this `NAME`, instead of to Go handlers")
	f.BoolVar(&flags.Closed, "closed", false, "refuse unknown arguments where a schema says nothing about them")
	f.StringSliceVar(&flags.Only, "only", nil, "import only the tools whose tag, path or name matches a `PATTERN`, now and next time")
	f.StringSliceVar(&flags.Skip, "skip", nil, "leave out the tools whose tag, path or name matches a `PATTERN`, now and next time")
	f.StringArrayVarP(&flags.headers, "header", "H", nil, "send a `HEADER`, as \"Name: value\", to a URL")
	f.StringArrayVar(&flags.env, "env", nil, "give a command the variable `NAME` or NAME=VALUE, now and when the program runs")
	f.DurationVar(&flags.timeout, "timeout", 2*time.Minute, "how long to wait for a server or a URL")
	return cmd
}

func (f *importFlags) run(cmd *cobra.Command, args []string) error {
	switch {
	case f.dir == "":
		return cli.Usagef(`missing -o DIR, which goes before any "--"`)
	case f.Via != "" && !grammar.IsIdentifier(f.Via):
		return cli.Usagef("--via takes the name of a server or an api, which %q cannot be", f.Via)
	}
	dir, err := filepath.Abs(f.dir)
	if err != nil {
		return err
	}
	f.Package, f.Replace = filepath.Base(dir), f.Name != ""
	f.Folder, err = importer.ReadFolder(f.dir)
	if err != nil {
		return err
	}
	data, err := f.fetch(cmd, args)
	if err != nil {
		return err
	}
	config, err := f.clientConfig(data, args[0])
	switch {
	case config != nil:
		return f.importConfig(cmd, config, dir)
	case err == nil:
		return f.write(cmd, data, f.Options, fetch.NoteTo(cmd.ErrOrStderr()))
	}
	return fmt.Errorf("%s: %w", cmp.Or(f.Label, "standard input"), err)
}

// clientConfig returns nil unless the document is a client's list of servers. Importing one runs its commands, so it is
// never taken from a URL or from a server.
func (f *importFlags) clientConfig(data []byte, source string) (*clientconfig.Config, error) {
	if f.Server != nil || strings.Contains(source, "://") {
		return nil, nil
	}
	if source == "-" {
		source = ""
	}
	config, err := clientconfig.Parse(data, source)
	if config != nil && importer.Recognises(data) {
		return nil, nil
	}
	return config, err
}

// write imports a document into the folder as it is now.
func (f *importFlags) write(cmd *cobra.Command, data []byte, options importer.Options, note func(string)) (err error) {
	options.Folder, err = importer.ReadFolder(f.dir)
	if err != nil {
		return err
	}
	result, err := importer.Import(data, options)
	if err != nil {
		return fmt.Errorf("%s: %w", cmp.Or(options.Label, "standard input"), err)
	}
	path, err := options.Folder.Write(result)
	if err != nil {
		return err
	}
	for _, text := range result.Notes {
		note(text)
	}
	if names := result.Unannotated; names != nil {
		note(fmt.Sprintf("no annotations say what these do, so they run without approval: %s; in a file of your own, write "+
			"`extend %s { destructive }` for each that can do harm, and `{ readonly }` for each that only reads", strings.Join(names, ", "), names[0]))
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", path, result.Summary())
	return nil
}

func (f *importFlags) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, f.timeout, fmt.Errorf("no answer within %s; --timeout allows more", f.timeout))
}

func (f *importFlags) fetch(cmd *cobra.Command, args []string) ([]byte, error) {
	// A server runs in a process group of its own, where Ctrl-C does not reach it.
	untilStopped := func(get func(context.Context) ([]byte, error)) ([]byte, error) {
		ctx, stop := cli.Interruptible(cmd)
		defer stop()
		ctx, cancel := f.withTimeout(ctx)
		defer cancel()
		return get(ctx)
	}
	isCommand := cmd.ArgsLenAtDash() == 0 && len(args) > 0
	isURL := !isCommand && len(args) == 1 && strings.Contains(args[0], "://")
	switch {
	case len(args) == 0:
		return nil, cli.Usagef("missing SOURCE")
	case !isCommand && len(args) > 1:
		return nil, cli.Usagef(`give one SOURCE; a command goes last, after "--"`)
	case len(f.env) > 0 && !isCommand:
		return nil, cli.Usagef("--env is for a command")
	case len(f.headers) > 0 && !isURL:
		return nil, cli.Usagef("--header is for a URL")
	case isCommand:
		return untilStopped(func(ctx context.Context) ([]byte, error) {
			return fetch.Command(ctx, args, f.env, cmd.ErrOrStderr(), &f.Options)
		})
	case isURL:
		return untilStopped(func(ctx context.Context) ([]byte, error) { return f.fetchURL(ctx, args[0], cmd.ErrOrStderr()) })
	case args[0] == "-":
		return fetch.Read(cmd.InOrStdin())
	}
	return fetch.File(args[0], &f.Options)
}

// fetchURL quotes neither the URL nor a header in its errors, since both may hold secrets.
func (f *importFlags) fetchURL(ctx context.Context, source string, stderr io.Writer) ([]byte, error) {
	address, err := url.Parse(source)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, cli.Usagef("a URL begins with https:// or http://, and names a host")
	}
	headers := http.Header{}
	for _, header := range f.headers {
		name, value, ok := strings.Cut(header, ":")
		if !ok {
			return nil, cli.Usagef(`--header takes "Name: value"`)
		}
		headers.Add(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	return fetch.URL(ctx, address, headers, stderr, &f.Options)
}

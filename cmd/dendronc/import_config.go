package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/dendronc/dendron/cmd/dendronc/internal/clientconfig"
	"github.com/dendronc/dendron/cmd/dendronc/internal/fetch"
	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/table"
)

// maxStarting is how many of a client's servers are started at once.
const maxStarting = 8

// configImport is the import of one server of a client's file.
type configImport struct {
	server   *clientconfig.Server
	declared *clientconfig.Declaration
	options  importer.Options
	note     func(message string)
	tools    []byte
	err      error
}

// importConfig imports the servers of a client's file into dir, which is absolute. They are asked side by side, and
// written in the file's order, so that it is always the later of two tools that is renamed.
func (f *importFlags) importConfig(cmd *cobra.Command, config *clientconfig.Config, dir string) error {
	imports, err := f.planImports(cmd, config, dir)
	if err != nil {
		return err
	}
	if err := f.listAll(cmd, imports); err != nil {
		return err
	}
	var done, failed []string
	var variables []clientconfig.Variable
	for _, one := range imports {
		if one.err == nil {
			one.err = f.write(cmd, one.tools, one.options, one.note)
		}
		if one.err != nil {
			lines := lists.Map(strings.Split(fmt.Sprintf("%s: not imported: %v", one.server.Name, one.err), "\n"), texts.Printable)
			cli.PrintError(cmd, errors.New(strings.Join(lines, "\n    ")))
			failed = append(failed, one.server.Name)
			continue
		}
		done, variables = append(done, one.server.Name), append(variables, one.declared.Variables...)
	}
	if len(done) == 0 {
		return errors.New("no server could be imported")
	}
	advice := "In the client's file, put this in place of " + strings.Join(done, ", ") + "."
	if slices.ContainsFunc(variables, func(v clientconfig.Variable) bool { return strings.HasPrefix(v.Written, "<") }) {
		advice += " Fill in each <copy from ...> first."
	}
	if len(failed) > 0 {
		advice += " Keep " + strings.Join(failed, ", ") + ", which could not be imported."
	}
	fmt.Fprintf(cmd.OutOrStdout(), "\n%s\n\n", texts.Printable(advice))
	return cli.PrintJSON(cmd, config.Entry(dir, variables))
}

// planImports names and declares the servers that are to be imported.
func (f *importFlags) planImports(cmd *cobra.Command, config *clientconfig.Config, dir string) ([]*configImport, error) {
	servers, err := f.pickServers(config.Servers)
	switch {
	case err != nil:
		return nil, err
	case f.Via != "":
		return nil, cli.Usagef("--via is not for a client's file, which says how to reach each server")
	case f.Replace && len(servers) != 1:
		return nil, cli.Usagef("--name is for one server; pick it with --only")
	}
	for _, note := range config.Notes {
		fetch.NoteTo(cmd.ErrOrStderr())(note)
	}
	var imports []*configImport
	var taken []clientconfig.Variable
	var printing sync.Mutex
	for _, server := range servers {
		one := &configImport{server: server, note: func(message string) {
			printing.Lock()
			defer printing.Unlock()
			fetch.NoteTo(cmd.ErrOrStderr())(server.Name + ": " + message)
		}}
		if server.Skip != "" {
			one.note("skipped, since " + server.Skip)
			continue
		}
		one.options = importer.Options{
			Name: server.SourceName(), Label: config.Label(server, dir), Package: f.Package, Closed: f.Closed, Folder: f.Folder, Replace: f.Replace,
		}
		if f.Replace {
			one.options.Name = f.Name
		}
		if note := one.options.SetServer(func(name string) *table.Backend {
			one.declared = config.Declare(server, name, taken)
			return &one.declared.Backend
		}); note != "" {
			one.note(note)
		}
		if keys := server.Ignored(); len(keys) > 0 {
			one.note("these keys of its entry are not carried over: " + strings.Join(keys, ", "))
		}
		imports, taken = append(imports, one), append(taken, one.declared.Variables...)
	}
	if len(imports) == 0 {
		return nil, errors.New("the file has no server to import")
	}
	return imports, nil
}

// pickServers applies --only and --skip to the servers' names.
func (f *importFlags) pickServers(servers []*clientconfig.Server) ([]*clientconfig.Server, error) {
	matches := func(patterns []string, server *clientconfig.Server) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := path.Match(pattern, server.Name)
			return matched || pattern == server.Name
		})
	}
	for _, pattern := range slices.Concat(f.Only, f.Skip) {
		if !slices.ContainsFunc(servers, func(s *clientconfig.Server) bool { return matches([]string{pattern}, s) }) {
			return nil, cli.Unknown("server", pattern, lists.Map(servers, func(s *clientconfig.Server) string { return s.Name }))
		}
	}
	return lists.Filter(servers, func(s *clientconfig.Server) bool {
		return (len(f.Only) == 0 || matches(f.Only, s)) && !matches(f.Skip, s)
	}), nil
}

// listAll fails only if the user interrupts it.
func (f *importFlags) listAll(cmd *cobra.Command, imports []*configImport) error {
	ctx, stop := cli.Interruptible(cmd)
	defer stop()
	var all errgroup.Group
	all.SetLimit(maxStarting)
	for _, one := range imports {
		all.Go(func() error {
			timed, cancel := f.withTimeout(ctx)
			defer cancel()
			one.tools, one.err = fetch.Declared(timed, one.server, one.declared, one.note)
			return context.Cause(ctx)
		})
	}
	return all.Wait()
}

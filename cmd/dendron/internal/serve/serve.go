// Package serve is the command "dendron serve". It checks the flags, compiles the package, chooses the tree, and
// gives the MCP server of runtime/mcp a host to run the tools. The protocol and the walks are that package's.
package serve

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendron/internal/host"
	"github.com/dendronc/dendron/cmd/dendron/internal/metrics"
	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/audit"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/mcp"
)

type settings struct {
	mcp.Config
	httpSettings
	noTree, auditTexts, observe, noReload bool
	params, store, auditFile              string
	askedTree                             string // Tree may be the only one, though none was asked for
}

// Command returns the command.
func Command() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use:   "serve DIR",
		Short: "Serve a package's tools to any MCP client, behind its tree",
		Long: `Serve is an MCP server for the package in DIR, on standard input and output unless --http is given. Tools need a
via line, since there is no Go code.

A package's only tree is used without --tree. With no tree, the model can search and call the whole catalog.

Each call is in a session, which has one walk. The session is this process or, with --http, what the caller sends in the
header ` + mcp.SessionHeader + `, or else an older protocol's own session.

--http listens on loopback unless it names a host. Any other address needs a bearer token in ` + tokenVariable + `, or an --issuer
whose tokens say who each caller is.

Edits of the sources are served as they are saved. If a tool can write to DIR, give --no-reload.`,
		Example: `  dendron serve ./files
  dendron serve ./support --tree orders --params '{"store": "ShopEase"}' --http :8080
  DENDRON_TOKEN=... dendron serve ./support --http 0.0.0.0:8080 --store postgres://db/dendron --audit audit.jsonl`,
		Args: cli.Args("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error { return s.serve(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&s.Tree, "tree", "", "the `NAME` of the tree that gates the calls")
	flags.BoolVar(&s.noTree, "no-tree", false, "offer every tool, though the package has trees")
	flags.StringVar(&s.params, "params", "{}", "the tree's parameters, as a `JSON` object")
	flags.StringVar(&s.Expose, "expose", "", "the `MODE`: fixed, proxy or swap (default: fixed for a tree of up to 40 tools, or else proxy)")
	s.addFlags(cmd)
	flags.BoolVar(&s.noReload, "no-reload", false, "serve the sources as they are now, whatever edits follow")
	flags.StringVar(&s.store, "store", "", "keep sessions at `PATH_OR_URL`: a SQLite file or a postgres:// database, which replicas may share")
	flags.StringVar(&s.Session, "session", "", "on standard input and output, go on with the session of this `NAME` in the store")
	flags.BoolVar(&s.observe, "observe", false, "do not enforce rules: log what they would refuse, and let it run")
	flags.DurationVar(&s.TTL, "ttl", 0, "how long a session or a walk lasts after its last call (default 24h, or as long as the process)")
	flags.DurationVar(&s.Lease, "lease", 0, "how long a walk waits for a replica that died in a call (default 30s)")
	flags.IntVar(&s.MaxWalks, "max-walks", mcp.DefaultMaxWalks, "the most sessions and walks to keep open")
	flags.IntVar(&s.MaxCalls, "max-calls", mcp.DefaultMaxCalls, "the most calls to run at once")
	flags.IntVar(&s.MaxResult, "max-result", 0, "shorten results to so many `BYTES` of text, and add a tool that reads the rest")
	flags.BoolVar(&s.TextOnly, "text-only", false, "send no structured results, for a client that hides the text beside them")
	flags.StringVar(&s.auditFile, "audit", "", "append a record of each call and decision to this `FILE`; - is standard error")
	flags.BoolVar(&s.auditTexts, "audit-texts", false, "also log arguments, results and errors, which may hold secrets")
	cmd.MarkFlagsMutuallyExclusive("tree", "no-tree")
	cmd.MarkFlagsMutuallyExclusive("session", "http")
	return cmd
}

func (s *settings) serve(cmd *cobra.Command, dir string) (err error) {
	if err := s.check(); err != nil {
		return err
	}
	usual := debug.SetGCPercent(maxGCPercent) // a client is waiting, and the compiler's heap mostly grows
	program, err := cli.Load(cmd, dir)
	debug.SetGCPercent(usual)
	collectLessOften(usual)
	keepATimerDue()
	if err != nil {
		return err
	}
	served, err := s.chooseTree(program.Runtime())
	if err != nil {
		return err
	}
	if s.observe && program.Tables.Rules == nil {
		return cli.Usagef("--observe is for a package with rules, and package %s has none", program.Runtime().Name())
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A client that goes away would otherwise kill this process before it has stopped its servers.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	say := func(message string) { cmd.PrintErrln(cmd.CommandPath() + ": " + message) }
	warn := func(message string) { say("warning: " + message) }
	if s.observe {
		s.Options = []runtime.Option{runtime.ObserveRules()} // which says so on standard error
		served += " WITHOUT ENFORCING ITS RULES (--observe),"
	}
	h, err := host.Open(ctx, program, host.Config{Store: s.store, Warn: warn, Approver: mcp.Approve, Walks: s.Options, CallerEnv: s.callerEnv})
	if err != nil {
		return err
	}
	defer h.Close()
	closeLog, err := s.openLog(cmd)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, closeLog()) }()
	s.Store, s.Logger = h.Store, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	meters, err := metrics.Start(ctx, s.Logger)
	if err != nil {
		return err
	}
	defer meters.Close()
	if meters != nil {
		s.OnCall = meters.CountCall
	}
	server, err := mcp.New(program.Runtime(), h.Runner(), s.Config)
	if errors.As(err, new(*runtime.ArgsError)) {
		return cli.Usagef("%v\nGive the tree's parameters with --params, as a JSON object.", err)
	} else if err != nil {
		return cli.Usagef("%v", err)
	}
	h.WarnOfGoTools(servedTools(program, s.Tree))
	edits := &reloader{dir: dir, settings: s, server: server, metrics: meters, say: say, stderr: cmd.ErrOrStderr()}
	if err := meters.Watch(server, edits.isStale.Load); err != nil {
		return err
	}
	if s.Reloads {
		defer edits.start(ctx, h)()
	}
	if s.address == "" {
		say(fmt.Sprintf("serving %s in %s mode on standard input and output", served, server.Mode()))
		if s.Session == "" && (s.Tree != "" || program.Tables.Rules != nil) {
			say("the session ends with this process; a client that starts one for each call needs --store and --session")
		}
		return server.Run(ctx, cmd.InOrStdin(), cmd.OutOrStdout())
	}
	if s.store == "" && (s.Tree != "" || program.Tables.Rules != nil) {
		warn("with no --store, a restart forgets what each session has done")
	}
	return s.serveHTTP(ctx, &health{server: server, isStale: edits.isStale.Load, logger: s.Logger}, func(address *url.URL) {
		say(fmt.Sprintf("serving %s in %s mode at %s", served, server.Mode(), address))
	})
}

func (s *settings) check() error {
	params, err := jsonv.Parse([]byte(s.params))
	switch {
	case err != nil || params.Kind() != jsonv.ObjectKind:
		return cli.Usagef(`--params must be a JSON object, such as '{"store": "ShopEase"}'`)
	case s.auditTexts && s.auditFile == "":
		return cli.Usagef("--audit-texts needs --audit")
	case s.Session != "" && s.store == "":
		return cli.Usagef("--session names a session in a store, so it needs --store")
	case s.TTL < 0 || s.MaxWalks <= 0 || s.MaxCalls <= 0:
		return cli.Usagef("--ttl, --max-walks and --max-calls must be above zero")
	}
	s.Params, s.askedTree, s.Reloads = json.RawMessage(params), s.Tree, !s.noReload
	return s.httpSettings.check(params, &s.Config)
}

// chooseTree settles the tree, and says what will be served.
func (s *settings) chooseTree(program *runtime.Program) (string, error) {
	switch trees := program.TreeNames(); {
	case s.Tree != "" && len(trees) == 0:
		return "", cli.Usagef("package %s has no trees", program.Name())
	case s.Tree != "" && !slices.Contains(trees, s.Tree):
		return "", cli.Usagef("package %s has no tree %q; its trees are: %s", program.Name(), s.Tree, strings.Join(trees, ", "))
	case s.Tree != "":
		return "tree " + s.Tree, nil
	case len(trees) > 1 && !s.noTree:
		return "", cli.Usagef("package %s has several trees, so say which with --tree: %s", program.Name(), strings.Join(trees, ", "))
	case len(trees) == 1 && !s.noTree:
		s.Tree = trees[0]
		return "the only tree, " + s.Tree + ",", nil
	case string(s.Params.(json.RawMessage)) != "{}":
		return "", cli.Usagef("--params is for a tree, and none is served")
	}
	return fmt.Sprintf("all %d tools, with no tree,", len(program.Tools)), nil
}

func (s *settings) openLog(cmd *cobra.Command) (closeLog func() error, err error) {
	if s.auditFile == "-" {
		s.Audit = &audit.Log{To: cmd.ErrOrStderr(), Texts: s.auditTexts}
	}
	if s.auditFile == "" || s.auditFile == "-" {
		return func() error { return nil }, nil
	}
	file, err := os.OpenFile(s.auditFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("opening the audit log: %w", err)
	}
	s.Audit = &audit.Log{To: file, Texts: s.auditTexts}
	return file.Close, nil
}

func servedTools(program *compiler.Program, treeName string) (tools []*ir.Tool) {
	tree, _ := program.Runtime().Tree(treeName) // the server has found it
	for tool := range tree.Tools() {
		tools = append(tools, program.Tools[tool.ID()])
	}
	return tools
}

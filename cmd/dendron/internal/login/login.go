// Package login is the commands dendron login and dendron logout.
package login

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/internal/logins"
	"github.com/dendronc/dendron/runtime/table"
	"github.com/dendronc/dendron/runtime/via/servers"
)

const (
	secretVariable = "DENDRON_CLIENT_SECRET" //nolint:gosec // the name of a variable
	maxWait        = 10 * time.Minute
)

type flags struct {
	logins.Options
	caller    string
	noBrowser bool
}

// Command returns dendron login.
func Command() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "login PATH_OR_URL [SERVER]",
		Short: "Log in to MCP servers that use OAuth",
		Long: `Login sends you to a server's own page to log in, and keeps the tokens in ~/.dendron/logins, where only you can
read them. Imports, the gateway and generated packages then use and refresh them.

Give a server's URL, or a package's folder. With a folder and no SERVER, it logs in to each server that asks.
A client's secret, if it has one, is read from ` + secretVariable + `.`,
		Example: `  dendron login https://mcp.example.com/mcp
  dendron login desk
  dendron login desk issues --client-id my-app --redirect http://localhost:8976/callback`,
		Args: cli.Args("PATH_OR_URL", "[SERVER]"),
		RunE: f.login,
	}
	set := cmd.Flags()
	set.StringVar(&f.caller, "caller", "", "keep the login for the gateway's caller of this `ID`, and not for yourself")
	set.StringVar(&f.ClientID, "client-id", "", "use the client of this `ID`, instead of registering one")
	set.StringArrayVar(&f.Scopes, "scope", nil, "ask for a `SCOPE`, beside those that the server names")
	set.StringVar(&f.Redirect, "redirect", "", "the loopback `URL` that the browser comes back to, instead of a free port")
	set.BoolVar(&f.PrivateIssuer, "private-issuer", false, "let the server name an issuer on a private network")
	set.BoolVar(&f.noBrowser, "no-browser", false, "only print the page's address")
	return cmd
}

// LogoutCommand returns dendron logout.
func LogoutCommand() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:     "logout PATH_OR_URL [SERVER]",
		Short:   "Remove the logins that dendron login stored",
		Long:    "Logout removes the tokens for a URL, or for a package's servers. A gateway that is running stops using them at once.",
		Example: "  dendron logout desk issues",
		Args:    cli.Args("PATH_OR_URL", "[SERVER]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return f.forEach(cmd, args, func(key logins.Key) (string, error) {
				if found, err := logins.Forget(key); !found {
					return "no login was stored", err
				}
				return "logged out", nil
			})
		},
	}
	cmd.Flags().StringVar(&f.caller, "caller", "", "remove the login of the gateway's caller of this `ID`, and not your own")
	return cmd
}

func (f *flags) login(cmd *cobra.Command, args []string) error {
	f.OnlyIfAsked = len(args) == 1 && !isURL(args[0])
	if f.OnlyIfAsked && f.ClientID != "" {
		return cli.Usagef("--client-id is for one server; name it after the folder")
	}
	f.ClientSecret = os.Getenv(secretVariable)
	f.Scopes = strings.Fields(strings.Join(f.Scopes, " "))
	browser.Stdout, browser.Stderr = nil, nil // where there is no browser, the printed address will do
	f.Visit = func(address string) {
		cmd.PrintErrf("To log in, open this page in a browser on this machine:\n\n  %s\n\n", address)
		if !f.noBrowser {
			go func() { _ = browser.OpenURL(address) }()
		}
	}
	ctx, stop := cli.Interruptible(cmd)
	defer stop()
	return f.forEach(cmd, args, func(key logins.Key) (string, error) {
		ctx, cancel := context.WithTimeoutCause(ctx, maxWait, fmt.Errorf("nobody logged in within %v", maxWait))
		defer cancel()
		switch err := logins.Authorize(ctx, key, f.Options); {
		case err == nil:
			return "logged in", nil
		case errors.Is(err, logins.ErrNotAsked):
			return err.Error(), nil
		case strings.Contains(err.Error(), "regist"): // the SDK's errors have no types
			return "", fmt.Errorf("%w; give the id of a client that the issuer knows with --client-id", err)
		case strings.Contains(err.Error(), "non-public ip"):
			return "", fmt.Errorf("%w; if the issuer is your own, add --private-issuer", err)
		default:
			return "", err
		}
	})
}

func isURL(target string) bool { return strings.Contains(target, "://") }

// forEach acts on each server that the arguments name, and prints what came of it. One failure does not stop the rest.
func (f *flags) forEach(cmd *cobra.Command, args []string, act func(logins.Key) (string, error)) error {
	named, err := find(cmd, args)
	if err != nil {
		return err
	}
	var failed error
	for _, name := range slices.Sorted(maps.Keys(named)) {
		outcome := ""
		address, err := servers.URL(named[name])
		if err == nil {
			outcome, err = act(logins.Key{URL: address, Caller: f.caller})
		}
		if err != nil {
			cli.PrintError(cmd, fmt.Errorf("%s: %w", name, err))
			failed = cli.ErrReported
			continue
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", name, outcome)
	}
	return failed
}

// find returns the servers that the arguments name, by names that are safe to print.
func find(cmd *cobra.Command, args []string) (map[string]*table.Backend, error) {
	if isURL(args[0]) {
		address, err := url.Parse(args[0])
		if err != nil || len(args) > 1 || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
			return nil, cli.Usagef("a URL begins with https:// or http://, names a host, and is given alone")
		}
		return map[string]*table.Backend{importer.PublicURL(address): {URL: table.Setting{{Text: args[0]}}}}, nil
	}
	program, err := cli.Load(cmd, args[0])
	if err != nil {
		return nil, err
	}
	all := map[string]*table.Backend{}
	for _, tool := range program.Runtime().Tools {
		if via := tool.Via; via != nil && !via.Backend.API && via.Backend.URL != nil {
			all[via.Backend.Name] = via.Backend
		}
	}
	switch {
	case len(all) == 0:
		return nil, fmt.Errorf("no tool of %s uses a server with a url; before an import, give the URL itself", args[0])
	case len(args) == 1:
		return all, nil
	case all[args[1]] == nil:
		return nil, cli.Unknown("server", args[1], slices.Sorted(maps.Keys(all)))
	}
	return map[string]*table.Backend{args[1]: all[args[1]]}, nil
}

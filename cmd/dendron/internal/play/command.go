// Package play is the playground: a local page that draws a package's trees and lets a person walk them.
//
// The server keeps no walk. The page sends every move so far, and the server replays them on the real gate, which
// is also how a walk survives an edit of the sources. Each edit is compiled into a new version, and every request is
// answered from the latest one.
package play

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/cmd/internal/watch"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/runtime"
)

// OpenRunner returns what runs a program's real tools, and a function that stops it.
type OpenRunner func(context.Context, *compiler.Program) (runtime.Runner, func() error, error)

// Command returns the command `play`.
func Command(open OpenRunner) *cobra.Command {
	var port uint16
	var live bool
	cmd := &cobra.Command{
		Use:   "play DIR",
		Short: "Draw a package's trees and walk them in a browser",
		Long: `Play serves a page on this machine only, and prints its address. The page needs no network, and follows
changes to the sources. You enter or generate each result; no real tool runs without --live.`,
		Example: `  dendron play ./support
  dendron play ./files --live --port 7000`,
		Args: cli.Args("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := cli.Interruptible(cmd)
			defer stop()
			s := newServer(args[0])
			if err := s.load(compiler.Options{}); err != nil {
				return err
			}
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(int(port))))
			if err != nil {
				return err
			}
			address := "http://" + listener.Addr().String() + "/"
			if live {
				// Loopback is open to every user of the machine, so running a tool takes a key as well.
				s.open, s.key = open, rand.Text()
				address += "#" + s.key
			}
			fmt.Fprintln(cmd.OutOrStdout(), address)
			return s.serve(ctx, listener)
		},
	}
	cmd.Flags().Uint16Var(&port, "port", 0, "the `PORT` to listen on (default: any free one)")
	cmd.Flags().BoolVar(&live, "live", false, "add a button that runs a via tool, an agent or a flow for real")
	return cmd
}

func (s *server) serve(ctx context.Context, listener net.Listener) error {
	group, ctx := errgroup.WithContext(ctx)
	web := &http.Server{Handler: s.handler(), ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	group.Go(func() error {
		return watch.Sources(ctx, s.dir, func(options compiler.Options) { _ = s.load(options) }) // the page shows the error
	})
	group.Go(func() error {
		<-ctx.Done()
		return web.Shutdown(context.WithoutCancel(ctx))
	})
	group.Go(func() error {
		if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	return errors.Join(group.Wait(), s.closeRunner())
}

package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendron/internal/host"
	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/hub"
	"github.com/dendronc/dendron/runtime/hub/denden"
)

func hubCommand() *cobra.Command {
	var (
		config             host.Config
		address, cert, key string
		export, oneSession bool
	)
	cmd := &cobra.Command{
		Use:   "hub DIR",
		Short: "Serve questions and delegations for the package's agents, over Den Den's protocol",
		Long: `Hub serves the agents of the package in DIR until it is interrupted. It prints its address and an agent id for you,
as a line for the shell. With those, "dendron send" or any Den Den client can ask, delegate and leave notes.

Questions and approvals are asked at the terminal, one at a time. With no terminal, a question's default stands,
and all else that needs a person is denied. Notes go in the store, or else in DIR/` + host.LearnedFile + `.`,
		Example: `  dendron hub .
  dendron hub . --addr 0.0.0.0:9700 --tls-cert hub.crt --tls-key hub.key
  dendron hub . --export-notes`,
		Args: cli.Args("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cert != "" {
				pair, err := tls.LoadX509KeyPair(cert, key)
				if err != nil {
					return fmt.Errorf("reading the TLS certificate and key: %w", err)
				}
				config.HubTLS = &tls.Config{Certificates: []tls.Certificate{pair}}
			}
			config.RunsNothing = export
			if oneSession {
				config.Walks = []runtime.Option{runtime.WithSession(runtime.NewSession())}
			}
			return host.With(cmd, args[0], config, func(ctx context.Context, h *host.Host) error {
				if export {
					return exportNotes(ctx, cmd, h)
				}
				return serveHub(ctx, cmd, h.Hub, cmp.Or(address, os.Getenv(denden.AddressVariable), denden.DefaultAddress))
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&address, "addr", "", "where to listen; DENDEN_ADDR or "+denden.DefaultAddress+" by default, and port 0 picks a free one")
	flags.StringVar(&cert, "tls-cert", "", "the `FILE` of a PEM certificate, which any address but loopback needs")
	flags.StringVar(&key, "tls-key", "", "the `FILE` of the certificate's PEM key")
	flags.StringVar(&config.Store, "store", "", "keep notes at `PATH_OR_URL`: a SQLite file or a postgres:// database")
	flags.BoolVar(&oneSession, "one-session", false, "have rules count the calls of all your requests together, as they should if a model sends them")
	flags.BoolVar(&export, "export-notes", false, "print the notes as source to add to the package, and do not serve")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

func serveHub(ctx context.Context, cmd *cobra.Command, h *hub.Hub, address string) error {
	listener, err := h.Listen(address)
	if errors.Is(err, hub.ErrNeedsTLS) {
		return cli.Usagef("%v: give --tls-cert and --tls-key", err)
	} else if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, h.Close)()
	fmt.Fprintf(cmd.OutOrStdout(), "export %s='%s' %s=%s\n", denden.AddressVariable, listener.Addr(), denden.AgentIDVariable, h.OperatorID())
	return h.Serve(listener)
}

func exportNotes(ctx context.Context, cmd *cobra.Command, h *host.Host) error {
	learner, err := h.Learner(ctx)
	if err == nil {
		_, err = cmd.OutOrStdout().Write(learner.Export())
	}
	return err
}

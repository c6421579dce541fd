// Package client talks to a hub, or to any other Den Den server. It also holds `dendron send` and `dendron status`,
// so that a program of your own can offer them.
package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"os"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dendronc/dendron/internal/homepath"
	"github.com/dendronc/dendron/runtime/hub/denden"
	"github.com/dendronc/dendron/runtime/internal/loopback"
)

// CAVariable names a PEM file of the certificates to trust, and turns TLS on even for loopback.
const CAVariable = "DENDRON_HUB_CA"

const (
	maxResponseSize = 64 << 20
	window          = 1 << 20 // fixed, as the hub's is, to save a ping with each response
)

// Config says where a server is, and who calls it.
type Config struct {
	Address                  string
	AgentID, ParentID, RunID string
	Timeout                  time.Duration // of each request; none if zero
	// TLS is always used beyond loopback, by default with the system's certificates, since AgentID is a credential.
	TLS    *tls.Config
	CAFile string // in place of TLS
}

// FromEnvironment reads the variables that a hub gives to a command. As in Den Den, a malformed time-out is none.
func FromEnvironment() Config {
	timeout, _ := time.ParseDuration(os.Getenv(denden.TimeoutVariable))
	return Config{
		Address: os.Getenv(denden.AddressVariable), Timeout: timeout, CAFile: os.Getenv(CAVariable),
		AgentID: os.Getenv(denden.AgentIDVariable), ParentID: os.Getenv(denden.ParentIDVariable), RunID: os.Getenv(denden.RunIDVariable),
	}
}

func (c Config) credentials() (credentials.TransportCredentials, error) {
	switch {
	case c.CAFile != "":
		path, err := homepath.Expand(c.CAFile)
		if err != nil {
			return nil, err
		}
		trust, err := credentials.NewClientTLSFromFile(path, "")
		if err != nil {
			return nil, fmt.Errorf("reading the certificates in %s: %w", c.CAFile, err)
		}
		return trust, nil
	case c.TLS == nil && loopback.Is(c.Address):
		return insecure.NewCredentials(), nil
	}
	return credentials.NewTLS(c.TLS), nil
}

// Client is safe for any number of goroutines.
type Client struct {
	config Config
	conn   *grpc.ClientConn
	stub   denden.DendenClient
}

// New returns a client, which connects at its first request.
func New(config Config) (*Client, error) {
	config.Address = loopback.ByDefault(cmp.Or(config.Address, denden.DefaultAddress))
	trust, err := config.credentials()
	if err != nil {
		return nil, err
	}
	// The passthrough scheme spares each short-lived client a DNS query for a service configuration.
	conn, err := grpc.NewClient("passthrough:///"+config.Address,
		grpc.WithStaticStreamWindowSize(window), grpc.WithStaticConnWindowSize(window),
		grpc.WithTransportCredentials(trust), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxResponseSize)))
	if err != nil {
		return nil, err
	}
	return &Client{config, conn, denden.NewDendenClient(conn)}, nil
}

// Close ends the connection, and so cancels the requests that are waiting.
func (c *Client) Close() error { return c.conn.Close() }

// Send sends a request, with whatever it lacks of its id, version and trace filled in. A denial or a failure
// is in the response; the error is for a call that got none.
//
// A Struct holds each number as a float, so put an integer of 2^53 or more in a task's Extra as a string of its digits.
// A hub refuses it as a number.
func (c *Client) Send(ctx context.Context, request *denden.DenDenRequest) (*denden.DenDenResponse, error) {
	filled := &denden.DenDenRequest{
		DendenVersion: cmp.Or(request.DendenVersion, denden.Version), RequestId: request.RequestId, Payload: request.Payload,
		Trace: &denden.Trace{RunId: c.config.RunID, AgentInstanceId: c.config.AgentID, ParentAgentInstanceId: c.config.ParentID},
	}
	proto.Merge(filled.Trace, request.Trace)
	if filled.Trace.CreatedAt == nil {
		filled.Trace.CreatedAt = timestamppb.Now()
	}
	if filled.RequestId == "" {
		filled.RequestId = "req_" + uuid.NewString()
	}
	ctx, cancel := c.limit(ctx)
	defer cancel()
	return c.stub.Send(ctx, filled)
}

// Status asks how long the server has run, and how many agents are active.
func (c *Client) Status(ctx context.Context) (*denden.StatusResponse, error) {
	ctx, cancel := c.limit(ctx)
	defer cancel()
	return c.stub.Status(ctx, &denden.StatusRequest{})
}

func (c *Client) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.config.Timeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, c.config.Timeout)
}

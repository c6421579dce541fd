package hub

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	goruntime "runtime"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/protobuf/proto"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime/hub/denden"
	"github.com/dendronc/dendron/runtime/internal/loopback"
)

// ErrNeedsTLS is the error for an address beyond loopback with no TLS, where agent ids would travel in the clear.
var ErrNeedsTLS = errors.New("an address other than loopback needs TLS")

// Listen listens on a TCP address. With no host, as in ":9700" or "9700", that is loopback.
func (h *Hub) Listen(address string) (net.Listener, error) {
	address = loopback.ByDefault(address)
	if h.config.TLS == nil && !loopback.Is(address) {
		return nil, ErrNeedsTLS
	}
	return net.Listen("tcp", address)
}

// Serve serves a listener until the hub is closed, and closes it. It is needed only for callers that the hub did
// not start: commands have a loopback port of their own.
func (h *Hub) Serve(listener net.Listener) error {
	if h.config.TLS != nil {
		return h.serve(listener, grpc.Creds(credentials.NewTLS(h.config.TLS)))
	}
	if address := listener.Addr(); address.Network() != "unix" && !loopback.Is(address.String()) {
		listener.Close()
		return ErrNeedsTLS
	}
	return h.serve(listener)
}

func (h *Hub) serveLocally() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	go func() { _ = h.serve(listener) }() // if it fails, so do the commands' requests
	return listener.Addr().String(), nil
}

// window is fixed, since gRPC's search for the best one costs a ping with each small request.
const window = 1 << 20

func (h *Hub) serve(listener net.Listener, options ...grpc.ServerOption) error {
	server := grpc.NewServer(append(options,
		grpc.MaxRecvMsgSize(h.config.MaxMessage),
		grpc.StaticStreamWindowSize(window), grpc.StaticConnWindowSize(window),
		grpc.NumStreamWorkers(uint32(32*goruntime.GOMAXPROCS(0))),           // they keep their stacks; more start when all are busy
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute}), // a caller that vanishes cancels its requests
	)...)
	denden.RegisterDendenServer(server, service{hub: h})
	h.mu.Lock()
	h.servers = append(h.servers, server)
	if h.lifetime.Err() != nil {
		server.Stop()
	}
	h.mu.Unlock()
	if err := server.Serve(listener); !errors.Is(err, grpc.ErrServerStopped) {
		return err
	}
	return nil
}

type service struct {
	denden.UnimplementedDendenServer
	hub *Hub
}

func (s service) Status(context.Context, *denden.StatusRequest) (*denden.StatusResponse, error) {
	return &denden.StatusResponse{UptimeSeconds: int64(time.Since(s.hub.started).Seconds()), ActiveAgents: int32(s.hub.ActiveAgents())}, nil
}

func (s service) Send(ctx context.Context, request *denden.DenDenRequest) (*denden.DenDenResponse, error) {
	response, err := s.hub.send(ctx, request)
	if err != nil {
		response = failure(request, err)
	}
	return response, nil
}

const (
	maxRequestIDLength = 256
	maxWaitingBytes    = 256 << 20
)

func (h *Hub) send(call context.Context, request *denden.DenDenRequest) (*denden.DenDenResponse, error) {
	switch id := request.RequestId; {
	case id == "":
		return nil, invalid("the request has no request_id")
	case len(id) > maxRequestIDLength:
		return nil, invalid("a request_id may have at most %d bytes", maxRequestIDLength)
	case request.Payload == nil:
		return nil, invalid("the request has no ask_user, delegate or remember")
	}
	c, err := h.authenticate(request.GetTrace().GetAgentInstanceId())
	if err != nil {
		return nil, err
	}
	// The trace is left out, since a client stamps each try with the time.
	payload, err := proto.MarshalOptions{Deterministic: true}.Marshal(&denden.DenDenRequest{Payload: request.Payload})
	if err != nil {
		return nil, invalid("%v", err)
	}
	size := int64(len(payload))
	defer h.waiting.Add(-1)
	defer h.waitingBytes.Add(-size)
	waiting, bytes := h.waiting.Add(1), h.waitingBytes.Add(size)
	if waiting > int64(h.config.MaxWaiting) || bytes > max(maxWaitingBytes, int64(h.config.MaxMessage)) {
		return nil, &codedError{denden.HubBusy, "the hub has too many requests under way"}
	}
	return c.record.answer(call, c.ctx, request.RequestId, sha256.Sum256(payload), func(ctx context.Context) (*denden.DenDenResponse, bool) {
		response, err := h.respond(ctx, c, request)
		if err == nil {
			return response, true
		}
		// A question that was given up has had no effect, so it may be asked again.
		return failure(request, err), request.GetAskUser() == nil || ctx.Err() == nil
	})
}

func (h *Hub) respond(ctx context.Context, c *caller, request *denden.DenDenRequest) (response *denden.DenDenResponse, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = sibling.Runtime.Panicked("a request of "+c.Name, value)
		}
	}()
	given, err := h.handle(ctx, c.Caller, request)
	if err != nil {
		if cause := context.Cause(ctx); cause != nil && !errors.Is(err, cause) {
			err = fmt.Errorf("%w: %w", cause, err)
		}
		return nil, err
	}
	// A copy, since a handler may give one response to many requests.
	response = &denden.DenDenResponse{
		DendenVersion: denden.Version, RequestId: request.RequestId,
		Status: given.GetStatus(), Error: given.GetError(), Result: given.GetResult(),
	}
	if size := proto.Size(response); size > h.config.MaxMessage {
		return nil, fmt.Errorf("it was done, but its response has %d bytes, and the limit is %d", size, h.config.MaxMessage)
	}
	return response, nil
}

// dispatch takes the caller from the context, where an interceptor cannot change it.
func (h *Hub) dispatch(ctx context.Context, _ Caller, request *denden.DenDenRequest) (*denden.DenDenResponse, error) {
	c, ok := ctx.Value(callerKey{}).(*caller)
	if !ok {
		return nil, errors.New("an interceptor must pass on the context that it was given")
	}
	switch payload := request.Payload.(type) {
	case *denden.DenDenRequest_AskUser:
		return h.ask(ctx, c, payload.AskUser)
	case *denden.DenDenRequest_Delegate:
		return h.delegate(ctx, c, request.RequestId, payload.Delegate)
	default:
		return h.remember(ctx, c, request.GetRemember())
	}
}

package main

import (
	"context"
	"fmt"

	"github.com/dendronc/dendron/examples/support"
)

// shop implements support.Handlers. A tool added to support.dendron breaks the build until it has a method here.
type shop struct {
	orders map[string]support.Order
}

func newShop() *shop {
	return &shop{orders: map[string]support.Order{
		"ORD-1": {ID: "ORD-1", Status: support.StatusDelivered, Total: 80},
		"ORD-2": {ID: "ORD-2", Status: support.StatusInTransit, Total: 15, ETA: new("2030-03-01")},
	}}
}

func (s *shop) LookupOrder(_ context.Context, in support.LookupOrderInput) (support.Order, error) {
	order, ok := s.orders[in.OrderID]
	if !ok {
		return support.Order{}, fmt.Errorf("there is no order %s", in.OrderID)
	}
	return order, nil
}

func (s *shop) TrackShipment(_ context.Context, in support.TrackShipmentInput) (string, error) {
	return in.OrderID + " left the depot this morning", nil
}

func (s *shop) OpenReturn(_ context.Context, in support.OpenReturnInput) (support.OpenReturnResult, error) {
	return support.OpenReturnResult{Defective: in.Reason == "cracked"}, nil
}

func (s *shop) Refund(_ context.Context, in support.RefundInput) (support.RefundResult, error) {
	return support.RefundResult{Receipt: fmt.Sprintf("%.2f back for %s", in.Amount, in.OrderID)}, nil
}

func (s *shop) SearchHelp(_ context.Context, in support.SearchHelpInput) ([]string, error) {
	pages := []string{"Returns are free for 30 days.", "A refund takes three days."}
	return pages[:max(0, min(in.Limit, int64(len(pages))))], nil
}

func (s *shop) Escalate(_ context.Context, in support.EscalateInput) (string, error) {
	return "a person will look into this: " + in.Summary, nil
}

package main

import (
	"os"
	"testing"

	"github.com/dendronc/dendron/runtime/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	os.Exit(m.Run())
}

func Example() {
	main()
	// Output:
	// 1. find_order: it gives inspect its order_id; it gives refund its order_id
	//    email: given
	// 2. inspect: the tree offers refund after it
	//    order_id: out.order_id of step 1
	// 3. refund: it fits the goal best
	//    only if out.defective after inspect
	//    order_id: out.order_id of step 1
	// Other tools that may fit: inspect
	// approving refund {"order_id":"ORD-1"}
	// settle gave "refunded"
	// restocking_fee gave 299
}

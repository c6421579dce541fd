package main

func Example() {
	main()
	// Output:
	// customer: My order ORD-1 came cracked. I want my money back.
	//
	// offered:  [lookup_order search_help]
	// model:    refund {"amount": 80}
	// error:    refund was refused: it is not offered at this step
	// You may call: lookup_order, search_help.
	//
	// offered:  [lookup_order search_help]
	// model:    lookup_order {"order_id": "one"}
	// error:    lookup_order was refused: order_id: must match the pattern ^ORD-[0-9]+$, got "one"
	// You may call: lookup_order, search_help.
	//
	// offered:  [lookup_order search_help]
	// model:    lookup_order {"order_id": "ORD-1"}
	// result:   {"id":"ORD-1","status":"delivered","total":80}
	//
	// offered:  [open_return search_help]
	// model:    open_return {"reason": "cracked"}
	// result:   {"defective":true}
	//
	// offered:  [refund search_help]
	// model:    refund {"amount": 500}
	// error:    refund was refused: A refund cannot exceed what was paid.
	// You may call: refund, search_help.
	//
	// offered:  [refund search_help]
	// model:    refund {"amount": 80}
	// approved: refund {"amount":80,"order_id":"ORD-1"}
	// result:   {"receipt":"80.00 back for ORD-1"}
	//
	// may finish: true
}

package main

func Example() {
	main()
	// Output:
	// prompt: You answer for Corner Shop. Your tone is warm.
	// suggested: instant_refund
	// Refunded {"order_id":"ORD-1"}
	// Where is my package right now? -> track_shipment
	// it came broken -> instant_refund
	// lookup_order(order_id): Retrieves an order and says how far it has come.
	// track_shipment(order_id): Says where a package is now, and when it will…
	// process_return(order_id, reason): Starts the return of a delivered order.
	// instant_refund(order_id): Pays the money back at once, with nothing to…
}

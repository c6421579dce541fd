package main

const fence = "\n```\n"

// hastyFlow skips the inspection, and so is sent back.
const hastyFlow = fence + `flow settle(email: string) {
  order = find_order(email: email)
  return refund(order_id: order.order_id)
}` + fence

const soundFlow = fence + `flow settle(email: string) {
  order = find_order(email: email)
  goods = inspect(order_id: order.order_id)
  return route {
    when goods.defective -> refund(order_id: order.order_id)
    else -> "nothing is wrong with it"
  }
}` + fence

const feeTool = fence + `/// Works out the restocking fee for returned goods, in cents.
tool restocking_fee(
  /// The price, in cents.
  cents: int @min(0)
) -> int` + fence +
	fence + `def run(args):
    return args["cents"] * 15 // 100` + fence +
	fence + `{"cents": 1000}` + fence +
	fence + `def test_rounds_down():
    assert_eq(run({"cents": 99}), 14)` + fence

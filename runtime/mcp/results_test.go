package mcp_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/runtime/mcp"
)

func TestALargeResultIsShortenedForTheModelAlone(t *testing.T) {
	for _, mode := range []string{"fixed", "proxy"} {
		u := connect(t, overHTTP(replicas(t, newShop(), mcp.Config{MaxResult: 501, Expose: mode})), "test", newest, nil)
		contains(t, u.names(), "read_result")
		stock := u.call("stock", `{}`).ok("shortened", "close_shop")
		short := stock.Content[0].(*sdk.TextContent).Text
		if len(short) > 501 || !json.Valid([]byte(short)) || (stock.StructuredContent != nil) != (mode == "fixed") {
			t.Fatalf("%s: %s", mode, must(json.Marshal(stock.CallToolResult)))
		}
		contains(t, short, `"last":true`, "more")

		name := regexp.MustCompile(`result_\w+`).FindString(stock.text)
		u.call("read_result", `{"result": %q, "path": "/items/499"}`, name).ok("é item 499")
		u.call("read_result", `{"result": %q, "path": "/items/500"}`, name).fails("nothing at")
		u.call("read_result", `{"result": %q, "offset": -1}`, name).fails("offset")
		u.call("read_result", `{"result": "result_other"}`).fails("unknown")
		var whole strings.Builder
		for more := true; more; {
			page := u.call("read_result", `{"result": %q, "offset": %d}`, name, whole.Len()).ok()
			whole.WriteString(page.Content[0].(*sdk.TextContent).Text)
			more = len(page.Content) > 1
		}
		var got struct{ Items []string }
		if err := json.Unmarshal([]byte(whole.String()), &got); err != nil || len(got.Items) != 500 {
			t.Errorf("%d items: %v", len(got.Items), err)
		}
	}
}

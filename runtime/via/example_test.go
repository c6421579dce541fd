package via_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/dendronc/dendron/testdata/golden/go/shop"
)

func Example() {
	stock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"count": 3}`) }))
	defer stock.Close()
	_ = os.Setenv("STOCK_URL", stock.URL)
	_ = os.Setenv("STOCK_TOKEN", "example")
	ctx := context.Background()

	defer shop.Backends.Close()
	walk, err := shop.Start(nil)
	if err != nil {
		panic(err)
	}
	result, err := walk.Call(ctx, "count_stock", []byte(`{"sku": "A-1"}`))
	fmt.Println(result.Text, err)
	// Output: {"count":3} <nil>
}

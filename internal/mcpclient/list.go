package mcpclient

import (
	"context"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// Limits on a list.
const (
	maxListBytes = 256 << 20
	maxPages     = 10_000
	maxIdlePages = 50 // in a row with nothing new; a server that filters its pages may have some
)

// ErrPartial is in the error of a list whose paging went nowhere. What was listed until then comes with it.
var ErrPartial = errors.New("the list may be incomplete")

// Tools returns the server's tools from every page.
func (c *Client) Tools(ctx context.Context) ([]jsonv.Value, error) {
	if offers := c.Offers(); offers.Tools == nil && (offers.Resources != nil || offers.Prompts != nil) {
		return nil, nil
	}
	tools, err := allPages(ctx, c.page)
	if err != nil {
		err = fmt.Errorf("%s: %w", listMethod, err)
	}
	return tools, err
}

// pager gets the page at a cursor, which is "" for the first.
type pager func(ctx context.Context, cursor jsonv.Value) (list, next jsonv.Value, err error)

// allPages returns the items of every page, less those that an earlier page had.
func allPages(ctx context.Context, get pager) ([]jsonv.Value, error) {
	list, next, err := get(ctx, "")
	if err != nil {
		return nil, err
	}
	var items []jsonv.Value
	size, lastNews := 0, 0
	pageOf, followed := map[jsonv.Value]int{}, map[jsonv.Value]bool{}
	for page := 1; ; page++ {
		size += len(list)
		for item := range list.Items() {
			if first := pageOf[item]; first == 0 || first == page {
				items, pageOf[item], lastNews = append(items, item), page, page
			}
		}
		// An empty cursor is a valid one, but many servers mean the end by it, and then refuse it or start again.
		cursor, mayBeEnd := next, next == `""`
		switch {
		case cursor.IsNull() || followed[`""`] && (mayBeEnd || lastNews < page):
			return items, nil
		case followed[cursor]:
			err = errors.New("the server's pages go round in a loop")
		case page-lastNews >= maxIdlePages:
			err = fmt.Errorf("%d pages in a row had nothing new", maxIdlePages)
		case page >= maxPages || size > maxListBytes:
			err = fmt.Errorf("it goes past the limit of %d pages or %d MiB", maxPages, maxListBytes>>20)
		default:
			followed[cursor] = true
			list, next, err = laterPage(ctx, get, cursor)
			if err != nil && mayBeEnd && ctx.Err() == nil {
				return items, nil //nolint:nilerr // the refusal marks the end
			}
		}
		switch {
		case err == nil:
		case len(items) == 0 || errors.Is(ctx.Err(), context.Canceled):
			return nil, err
		default:
			return items, fmt.Errorf("%w, as it stops after page %d: %w", ErrPartial, page, err)
		}
	}
}

func laterPage(ctx context.Context, get pager, cursor jsonv.Value) (list, next jsonv.Value, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience.page, fmt.Errorf("the next did not come in %v", patience.page))
	defer cancel()
	return get(ctx, cursor)
}

func (c *Client) page(ctx context.Context, cursor jsonv.Value) (list, next jsonv.Value, err error) {
	params := new(mcp.ListToolsParams)
	if cursor != "" {
		params.Cursor = cursor.Plain()
	}
	page, err := c.run(ctx, &pending{method: listMethod, emptyCursor: cursor == `""`}, func(ctx context.Context) error {
		_, err := c.session.ListTools(ctx, params)
		return err
	})
	list = page.Field("tools")
	if list.Kind() != jsonv.ListKind && !list.IsNull() {
		return "", "", fmt.Errorf("the server's tools are %s, not a list", list.Brief())
	}
	return list, page.Field("nextCursor"), err
}

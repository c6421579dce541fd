package mcpclient

import (
	"context"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/relay"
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
	return c.list(ctx, listMethod)
}

// List is Tools for the server's resources, their templates or its prompts. Many servers lack one of these lists.
func (c *Client) List(ctx context.Context, method string) ([]jsonv.Value, error) {
	items, err := c.list(ctx, method)
	if items == nil && isUnknownMethod(err) {
		return nil, nil
	}
	return items, err
}

func (c *Client) list(ctx context.Context, method string) ([]jsonv.Value, error) {
	items, err := allPages(ctx, func(ctx context.Context, cursor jsonv.Value) (list, next jsonv.Value, err error) {
		return c.page(ctx, method, cursor)
	})
	if err != nil {
		err = fmt.Errorf("%s: %w", method, err)
	}
	return items, err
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
				return items, nil // the refusal marks the end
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

func (c *Client) page(ctx context.Context, method string, cursor jsonv.Value) (list, next jsonv.Value, err error) {
	var at string
	if cursor != "" {
		at = cursor.Plain()
	}
	var page jsonv.Value
	p, meta, field := &pending{method: method, emptyCursor: cursor == `""`}, c.meta(ctx), "tools"
	switch method {
	case relay.ListResources:
		field = "resources"
		page, err = send(ctx, c, p, c.session.ListResources, &mcp.ListResourcesParams{Meta: meta, Cursor: at})
	case relay.ListTemplates:
		field = "resourceTemplates"
		page, err = send(ctx, c, p, c.session.ListResourceTemplates, &mcp.ListResourceTemplatesParams{Meta: meta, Cursor: at})
	case relay.ListPrompts:
		field = "prompts"
		page, err = send(ctx, c, p, c.session.ListPrompts, &mcp.ListPromptsParams{Meta: meta, Cursor: at})
	default:
		page, err = send(ctx, c, p, c.session.ListTools, &mcp.ListToolsParams{Cursor: at})
	}
	list = page.Field(field)
	if list.Kind() != jsonv.ListKind && !list.IsNull() {
		return "", "", fmt.Errorf("the server's %s are %s, not a list", field, list.Brief())
	}
	return list, page.Field("nextCursor"), err
}

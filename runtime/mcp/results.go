package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/internal/mcpblock"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/store"
	"github.com/dendronc/dendron/runtime/table"
)

const (
	minResultBytes = 200
	resultTTL      = time.Hour
	maxKeptBytes   = 256 << 20
	keptOverhead   = 512 // what an entry costs beyond its text

	readResultDefinition = `{"description":"Reads the rest of a result that was shortened.","inputSchema":{"type":"object","properties":{` +
		`"result":{"type":"string","description":"The result_... name."},` +
		`"path":{"type":"string","description":"A JSON Pointer to one part of it, such as /items/20."},` +
		`"offset":{"type":"integer","description":"The byte to start at."}},"required":["result"]},"annotations":{"readOnlyHint":true}}`
)

var readResultParams = table.Type{Kind: table.Record, Fields: []table.Field{
	{Name: "result", Type: &table.StringType},
	{Name: "path", Type: &table.StringType, Default: `""`},
	{Name: "offset", Type: &table.IntType, Default: "0"},
}}

// owner ties a kept result to its session. Read in another, it would be data whose call no rule there has seen.
// It also ties it to the hides and ensures that it passed and to its caller's parameters, since those may change.
func (c *call) owner() string {
	s, owner := c.server, ""
	if s.program.Rules != nil {
		owner = s.screens + strconv.Quote(c.session)
	}
	if params, ok := s.config.Params.(json.RawMessage); ok && len(s.config.CallerParams) > 0 {
		owner += string(params)
	}
	return owner
}

// shorten puts one block in place of a result's text blocks if they are too long, and says how to read the rest.
// If the rest cannot be kept, it leaves the result whole.
func (s *Server) shorten(ctx context.Context, owner string, blocks []jsonv.Value) (_ []jsonv.Value, note string) {
	var texts []string
	var others []jsonv.Value
	for _, block := range blocks {
		if text, ok := textOf(block); ok {
			texts = append(texts, text)
		} else {
			others = append(others, block)
		}
	}
	whole := strings.Join(texts, "\n")
	if len(whole) <= s.config.MaxResult {
		return blocks, ""
	}
	if list, err := jsonv.Parse([]byte("[" + strings.Join(texts, ",") + "]")); err == nil && len(texts) > 1 && list.Len() == len(texts) {
		whole = string(list) // some servers send a list as a block for each item
	}
	name := "result_" + strings.ToLower(rand.Text())
	if s.storeFailure(s.keep(ctx, s.keyFor("result", owner+name), whole)) != nil {
		return blocks, ""
	}
	short, from := shortenText(whole, s.config.MaxResult), ""
	if strings.HasPrefix(whole, short) {
		from = fmt.Sprintf(", offset: %d", len(short))
	}
	note = fmt.Sprintf("This result is shortened from %d bytes. For more, call %s with result: %q%s.", len(whole), s.ownName(readResultTool), name, from)
	return slices.Insert(others, 0, mcpblock.Text(short)), note
}

// keptResults counts what this server has put in the store, so that the oldest can make way.
type keptResults struct {
	mu    sync.Mutex
	queue []keptResult
	bytes tally
}

type keptResult struct {
	key, caller string
	size        int
}

func (s *Server) keep(ctx context.Context, key, text string) error {
	if _, err := s.config.Store.Put(ctx, key, []byte(text), store.Any, resultTTL); err != nil {
		return err
	}
	for _, old := range s.results.add(keptResult{key, s.caller, len(text) + keptOverhead}) {
		_ = s.config.Store.Delete(ctx, old.key, store.Any) // it expires anyway
	}
	return nil
}

func (k *keptResults) add(result keptResult) (surplus []keptResult) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.queue = append(k.queue, result)
	k.bytes.add(result.caller, result.size)
	for len(k.queue) > 1 {
		oldest := 0
		if k.bytes.byCaller[result.caller] > shareOf(maxKeptBytes) {
			oldest = slices.IndexFunc(k.queue, func(kept keptResult) bool { return kept.caller == result.caller })
		} else if k.bytes.total <= maxKeptBytes {
			break
		}
		if oldest == len(k.queue)-1 {
			break // the new result stays, whatever its size
		}
		surplus = append(surplus, k.queue[oldest])
		k.bytes.add(k.queue[oldest].caller, -k.queue[oldest].size)
		copy(k.queue[1:], k.queue[:oldest])
		k.queue = k.queue[1:]
	}
	return surplus
}

func (s *Server) readResult(ctx context.Context, owner string, raw []byte) (page, note string, err error) {
	args, err := check.Args(&readResultParams, raw, nil)
	if err != nil {
		return "", "", &refusal{"bad arguments", err.Error()}
	}
	entry, err := s.config.Store.Get(ctx, s.keyFor("result", owner+args.Field("result").Text()))
	if errors.Is(err, store.ErrNotFound) {
		return "", "", &refusal{"no such result", "That result is unknown, or is no longer kept."}
	} else if err != nil {
		return "", "", s.storeFailure(err)
	}
	text := string(entry.Value)
	if path := args.Field("path").Text(); path != "" {
		value, _ := jsonv.Parse(entry.Value) // text that is not JSON has no parts
		value = partAt(value, path)
		if value == "" {
			return "", "", &refusal{"bad arguments", "The result has nothing at " + args.Field("path").Brief() + "."}
		}
		text = value.Plain()
	}
	offset := args.Field("offset").Int()
	if offset < 0 || offset > int64(len(text)) {
		return "", "", &refusal{"bad arguments", fmt.Sprintf("The offset must be from 0 to %d.", len(text))}
	}
	start := len(prefix(text, int(offset)))
	page = prefix(text[start:], s.config.MaxResult)
	if end := start + len(page); end < len(text) {
		return page, fmt.Sprintf("There are %d more bytes, from offset: %d.", len(text)-end, end), nil
	}
	return page, "", nil
}

// partAt follows a JSON Pointer, and returns "" if it leads nowhere.
func partAt(value jsonv.Value, pointer string) jsonv.Value {
	unescape := strings.NewReplacer("~1", "/", "~0", "~")
	for token := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
		switch index, err := strconv.Atoi(token); {
		case value.Kind() == jsonv.ObjectKind:
			value = value.Field(unescape.Replace(token))
		case value.Kind() == jsonv.ListKind && err == nil && index >= 0 && index < value.Len():
			value = slices.Collect(value.Items())[index]
		default:
			return ""
		}
	}
	return value
}

package gemini

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"net/http"
	"strings"

	"google.golang.org/genai"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/internal/wire"
)

// response is a whole reply, or one chunk of a stream.
type response struct {
	ResponseID, ModelVersion string
	Error                    *wire.Failure
	Candidates               []struct {
		Content       struct{ Parts []jsonv.Value }
		FinishReason  genai.FinishReason
		FinishMessage string
	}
	PromptFeedback struct{ BlockReason, BlockReasonMessage string }
	UsageMetadata  *struct {
		PromptTokenCount, CachedContentTokenCount, CandidatesTokenCount, ThoughtsTokenCount int64
	}
}

// reader builds a reply from one response, or from the chunks of a stream.
type reader struct {
	*wire.Reply
	native   wire.List
	text     strings.Builder // plain text that is not in native yet; a stream cuts it into many parts
	finished bool
}

func (api) Read(body []byte, reply *wire.Reply) error {
	r := reader{Reply: reply}
	return r.end(r.read(body))
}

func (api) ReadStream(stream *http.Response, reply *wire.Reply) error {
	r := reader{Reply: reply}
	lines := bufio.NewScanner(stream.Body)
	lines.Buffer(nil, math.MaxInt32)
	var bare []byte // an error may come outside any event, as JSON over several lines
	for lines.Scan() {
		if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); ok {
			if err := r.read(data); err != nil {
				return err
			}
		} else if bare != nil || bytes.HasPrefix(lines.Bytes(), []byte("{")) {
			bare = append(bare, lines.Bytes()...)
		}
	}
	if bare != nil {
		if err := r.read(bare); err != nil {
			return err
		}
	}
	return r.end(lines.Err())
}

func (r *reader) read(data []byte) error {
	var chunk response
	if err := json.Unmarshal(data, &chunk); err != nil {
		return err
	}
	if chunk.Error != nil {
		return chunk.Error.Err()
	}
	r.ID, r.Model = cmp.Or(chunk.ResponseID, r.ID), cmp.Or(chunk.ModelVersion, r.Model)
	if usage := chunk.UsageMetadata; usage != nil {
		r.Usage = model.Usage{
			Input: usage.PromptTokenCount, CacheRead: usage.CachedContentTokenCount,
			Output: usage.CandidatesTokenCount + usage.ThoughtsTokenCount, Reasoning: usage.ThoughtsTokenCount,
		}
	}
	if feedback := chunk.PromptFeedback; feedback.BlockReason != "" {
		r.finished = true
		r.AddRefusal(cmp.Or(feedback.BlockReasonMessage, "the prompt was blocked: "+feedback.BlockReason))
	}
	if len(chunk.Candidates) == 0 {
		return nil
	}
	candidate := &chunk.Candidates[0]
	for _, part := range candidate.Content.Parts {
		r.part(part)
	}
	switch reason := candidate.FinishReason; reason {
	case "", genai.FinishReasonUnspecified:
		return nil
	case genai.FinishReasonStop:
	case genai.FinishReasonMalformedFunctionCall, genai.FinishReasonUnexpectedToolCall, genai.FinishReasonTooManyToolCalls:
		// The API drops the bad call. The mistake is the model's, and a reply with no call lets it try again.
	case genai.FinishReasonMaxTokens, genai.FinishReasonContinuation:
		r.Stop = model.CutOff
	case genai.FinishReasonOther, genai.FinishReasonMalformedResponse, genai.FinishReasonMissingThoughtSignature:
		return &model.Error{
			Code: string(reason), Message: cmp.Or(candidate.FinishMessage, "the reply was stopped"),
			Transient: reason != genai.FinishReasonMissingThoughtSignature,
		}
	default:
		r.AddRefusal(cmp.Or(candidate.FinishMessage, "the reply was blocked: "+string(reason)))
	}
	r.finished = true
	return nil
}

func (r *reader) part(raw jsonv.Value) {
	part := wire.ObjectOf(raw)
	text := part.Text("text")
	if call := wire.ObjectOf(part.Get("functionCall")); call != nil {
		r.AddCall(call.Text("id"), call.Text("name"), string(call.Get("args")))
	} else if part.Get("thought") == "true" {
		r.AddThinking(text)
	} else {
		r.AddText(text)
	}
	if len(part) == 0 || len(part) == 1 && part[0].Key == "text" {
		r.text.WriteString(text)
		return
	}
	r.flushText()
	r.native.Add(string(raw))
}

func (r *reader) flushText() {
	if r.text.Len() > 0 {
		r.native.Add(textPart(r.text.String()))
		r.text.Reset()
	}
}

func (r *reader) end(err error) error {
	if err == nil && !r.finished {
		return wire.ErrUnfinished
	}
	r.flushText()
	r.SetNative(r.native.String())
	return err
}

package openaisdk

import (
	"strings"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/model/internal/wire"
)

func fallbacks(id runtime.Provider) []wire.Fallback {
	return []wire.Fallback{
		{
			Form: wire.NoReasoning, Words: []string{"reasoning_effort"}, Expected: callsOnlyWithoutReasoning,
			Changes: func(r *wire.Request) bool { return id == runtime.OpenAIChat && len(r.Tools) > 0 && effort(r) == "" },
		},
		{
			Form: wire.NoTemperature, Words: []string{"'temperature'", "support temperature", "`temperature`"}, Expected: willReason,
			Changes: func(r *wire.Request) bool { return r.Temperature != nil },
		},
		wire.WithoutToolChoice("tool_choice", "tool choice"),
	}
}

// effort returns the reasoning effort that the user asks of either API, or "".
func effort(r *wire.Request) string {
	if flat := r.Field(nil, "reasoning_effort"); flat != "" {
		return flat.Plain()
	}
	return wire.ObjectOf(r.Field(nil, "reasoning")).Text("effort")
}

// callsOnlyWithoutReasoning knows the models that take tools over Chat Completions once reasoning is off. Astra and
// later models take none there, and their own refusal says so best.
func callsOnlyWithoutReasoning(name string, _ *wire.Request) bool {
	version := wire.Version(name, "gpt-")
	return IsHosted(name) && version >= 506 && version <= 600 && !strings.Contains(name, "astra")
}

// willReason reports whether one of OpenAI's models is known to reason about a request, and so to take no temperature.
func willReason(name string, r *wire.Request) bool {
	if !IsHosted(name) || strings.Contains(name, "-chat") || r.Is(wire.NoReasoning) {
		return false
	}
	if asked := effort(r); asked != "" {
		return asked != "none"
	}
	version := wire.Version(name, "gpt-") // zero for the o series
	return version == 0 || version == 500 || version >= 505
}

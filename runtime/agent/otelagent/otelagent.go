// Package otelagent traces agents with OpenTelemetry, by the semantic conventions for generative AI.
package otelagent

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/model"
)

// Config holds the optional settings of Trace.
type Config struct {
	Provider trace.TracerProvider // the global one if nil
	// Content adds the arguments and results of tools, and the text of errors, which may quote them.
	Content bool
}

// Trace returns the option that makes an invoke_agent span for each run, with chat and execute_tool spans inside.
func Trace(config Config) agent.Option {
	if config.Provider == nil {
		config.Provider = otel.GetTracerProvider()
	}
	tracer := config.Provider.Tracer("github.com/dendronc/dendron/runtime/agent")
	return agent.WithTracer(func(ctx context.Context, a *agent.Activity) (context.Context, func()) {
		name, kind, attributes := beginning(a)
		ctx, span := tracer.Start(ctx, name, trace.WithSpanKind(kind), trace.WithAttributes(attributes...))
		return ctx, func() {
			config.finish(span, a)
			span.End()
		}
	})
}

func beginning(a *agent.Activity) (name string, kind trace.SpanKind, attributes []attribute.KeyValue) {
	operation, subject, kind := "invoke_agent", a.Agent, trace.SpanKindInternal
	switch a.Kind {
	case agent.RunActivity:
	case agent.ModelActivity:
		operation, subject, kind = "chat", a.Model.Name, trace.SpanKindClient
		attributes = append(attributes, attribute.String("gen_ai.provider.name", providerName(a.Model.Provider)), attribute.String("gen_ai.request.model", subject))
		if a.Request.MaxTokens > 0 {
			attributes = append(attributes, attribute.Int("gen_ai.request.max_tokens", a.Request.MaxTokens))
		}
		if a.Request.Temperature != nil {
			attributes = append(attributes, attribute.Float64("gen_ai.request.temperature", *a.Request.Temperature))
		}
	case agent.ToolActivity:
		operation, subject = "execute_tool", a.Tool
		attributes = append(attributes,
			attribute.String("gen_ai.tool.name", subject), attribute.String("gen_ai.tool.type", "function"), attribute.String("gen_ai.tool.call.id", a.CallID))
	}
	attributes = append(attributes, attribute.String("gen_ai.operation.name", operation), attribute.String("gen_ai.agent.name", a.Agent))
	if a.Conversation != "" {
		attributes = append(attributes, attribute.String("gen_ai.conversation.id", a.Conversation))
	}
	return operation + " " + subject, kind, attributes
}

func (c Config) finish(span trace.Span, a *agent.Activity) {
	if a.Kind != agent.ToolActivity {
		span.SetAttributes(
			attribute.Int64("gen_ai.usage.input_tokens", a.Usage.Input), attribute.Int64("gen_ai.usage.output_tokens", a.Usage.Output),
			attribute.Int64("gen_ai.usage.cache_read.input_tokens", a.Usage.CacheRead),
			attribute.Int64("gen_ai.usage.cache_creation.input_tokens", a.Usage.CacheWrite))
	} else if c.Content {
		span.SetAttributes(attribute.String("gen_ai.tool.call.arguments", a.Args), attribute.String("gen_ai.tool.call.result", a.Result))
	}
	if reply := a.Reply; reply != nil {
		span.SetAttributes(
			attribute.String("gen_ai.response.id", reply.ID), attribute.String("gen_ai.response.model", reply.Model),
			attribute.StringSlice("gen_ai.response.finish_reasons", []string{finishReason(reply)}))
	}
	if a.Err == nil || errors.Is(a.Err, agent.ErrPause) {
		return
	}
	description := errorType(a.Err)
	span.SetAttributes(attribute.String("error.type", description))
	if c.Content {
		description = a.Err.Error()
	}
	span.SetStatus(codes.Error, description)
}

func providerName(provider runtime.Provider) string {
	switch provider {
	case runtime.OpenAI, runtime.OpenAIChat:
		return "openai"
	case runtime.Gemini:
		return "gcp.gemini"
	default:
		return provider.String()
	}
}

func finishReason(reply *model.Reply) string {
	switch {
	case reply.Stop == model.CutOff:
		return "length"
	case reply.Stop == model.Refusal:
		return "content_filter"
	case len(reply.Message.Calls) > 0:
		return "tool_call"
	}
	return "stop"
}

// errorType is one of a few words, none of them from the error's text.
func errorType(err error) string {
	if denial, ok := errors.AsType[*agent.Denial](err); ok {
		return string(denial.Code)
	}
	if call, ok := errors.AsType[*runtime.CallError](err); ok {
		return call.Outcome.String()
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "timeout"
	case errors.Is(err, context.Canceled):
		return "cancelled"
	case errors.Is(err, agent.ErrStuck):
		return "stuck"
	case errors.Is(err, agent.ErrMaxSteps):
		return "max_steps"
	case errors.Is(err, agent.ErrRefused):
		return "refusal"
	case errors.As(err, new(*agent.NoResultError)):
		return "no_result"
	}
	return "_OTHER"
}

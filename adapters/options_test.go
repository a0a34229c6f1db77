package adapters_test

import (
	"context"
	"errors"
	"testing"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
)

func TestModelAndPath(t *testing.T) {
	fromChat := decode(t, adapters.OpenAI{}, hello(chat))
	for _, tt := range []struct{ format, model, want, path string }{
		{chat, "", "gpt-4.1", "/v1/chat/completions"},
		{responses, "", "gpt-4.1", "/v1/responses"},
		{claude, "", "claude-sonnet-4-6", "/v1/messages"},
		{gemini, "", "gemini-3.6-flash", "/v1beta/models/gemini-3.6-flash:generateContent"},
		{gemini, "models/a b", "models/a b", "/v1beta/models/a%20b:generateContent"},
	} {
		p := provider(t, tt.format, tt.model)
		if model, path := p.Profile(fromChat.Settings).Model, mustEncode(t, p, fromChat).Path; model != tt.want || path != tt.path {
			t.Errorf("%s: model %s at %s", tt.format, model, path)
		}
	}
	_, err := adapters.ForFormat("bedrock", "", 0)
	wantError(t, err, `unknown format "bedrock"`)
}

func TestOverride(t *testing.T) {
	req := request(ask, message.Assistant("It is"))
	to := adapters.Anthropic{Model: "claude-next"}
	paths{"messages.#": "3"}.check(t, compile(t, to, req).Body)
	to.Override = func(p *target.Profile) { p.Prefill = true }
	paths{"messages.#": "2"}.check(t, compile(t, to, req).Body)
}

func TestParams(t *testing.T) {
	to := adapters.Gemini{MaxTokens: 9, Params: map[string]any{"generationConfig": map[string]any{"topK": 2, "topP": nil}, "labels": nil, "seed": 1}}
	req := decode(t, to, hello(gemini, `"generationConfig":{"topK":1,"topP":1,"temperature":1},"labels":{"a":"b"}`))
	paths{"generationConfig": `{"maxOutputTokens":9,"temperature":1,"topK":2}`, "labels": "", "seed": "1"}.check(t, compile(t, to, req).Body)
}

func TestServerFeaturesGetTheirHeaders(t *testing.T) {
	for _, tt := range []struct {
		model, beta string
		options     target.Options
		want        paths
	}{
		{"claude-fable-5-2", "", target.Options{}, paths{"thinking": ""}},
		{"claude-fable-5-2", "thinking-binding-controls-2026-08-01", target.Options{DropStaleThinking: true},
			paths{"thinking": `{"type":"adaptive","block_binding":{"prefix_mismatch_behavior":"drop_block"}}`}},
		{"claude-sonnet-4-5", "", target.Options{DropStaleThinking: true}, paths{"thinking": ""}},
		{"claude-sonnet-4-6", "compact-2026-01-12", target.Options{CompactAt: 90_000}, paths{"context_management.edits.0.trigger.value": "90000"}},
		{"claude-sonnet-4-5", "", target.Options{CompactAt: 90_000}, paths{"context_management": ""}},
	} {
		out := compile(t, adapters.Anthropic{Model: tt.model}, target.Request{Messages: messages{ask}, Options: tt.options})
		if got := out.Header.Get("anthropic-beta"); got != tt.beta {
			t.Errorf("%s with %+v: header %q, want %q", tt.model, tt.options, got, tt.beta)
		}
		tt.want.check(t, out.Body)
	}
	out := compile(t, adapters.OpenAIResponses{}, target.Request{Messages: messages{ask}, Options: target.Options{CompactAt: 5}})
	paths{"context_management": `[{"type":"compaction","compact_threshold":1000}]`}.check(t, out.Body)
}

func TestDeferredToolsGetASearchTool(t *testing.T) {
	req := target.Request{Messages: messages{ask}, Tools: []target.Tool{{Name: "a", Deferred: true}}}
	paths{"tools.#.name": `["tool_search_tool_bm25","a"]`, "tools.1.defer_loading": "true"}.check(t, compile(t, adapters.Anthropic{}, req).Body)
	paths{"tools.#.type": `["tool_search","function"]`}.check(t, compile(t, adapters.OpenAIResponses{}, req).Body)
	paths{"tools": `[{"type":"function","function":{"name":"a"}}]`}.check(t, compile(t, adapters.OpenAI{}, req).Body)
}

func TestEncodeRefusesAWrongRequest(t *testing.T) {
	bad := message.Origin{Format: chat, Fields: `{"a":nope}`}
	for want, tt := range map[string]struct {
		to  adapters.OpenAI
		req target.Request
	}{
		`messages[1]: unknown role "robot"`:           {req: request(ask, ask.WithRole("robot"))},
		`messages[0]: its Origin holds malformed`:     {req: request(ask.WithOrigin(bad))},
		`tools[0] ("a"): schema: malformed JSON`:      {req: target.Request{Tools: []target.Tool{{Name: "a", Schema: "{"}}}},
		`schema: want an object, found an array`:      {req: target.Request{Tools: []target.Tool{{Name: "a", Schema: "[]"}}}},
		`settings.output.schema: malformed JSON`:      {req: target.Request{Settings: target.Settings{Output: target.OutputFormat{Schema: "{"}}}},
		`settings.tool_choice: unknown mode "always"`: {req: target.Request{Settings: target.Settings{ToolChoice: target.ToolChoice{Mode: "always"}}}},
		`options.cache: unknown mode "yes"`:           {req: target.Request{Options: target.Options{Cache: "yes"}}},
		`it cannot be negative`:                       {to: adapters.OpenAI{MaxTokens: -1}},
		`Params cannot set "messages"`:                {to: adapters.OpenAI{Params: map[string]any{"messages": 1}}},
		`Params["f"]: json: unsupported type`:         {to: adapters.OpenAI{Params: map[string]any{"f": func() {}}}},
	} {
		_, err := tt.to.Encode(t.Context(), tt.req)
		wantError(t, err, want)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (adapters.Gemini{}).Encode(ctx, request(ask)); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gives %v", err)
	}
}

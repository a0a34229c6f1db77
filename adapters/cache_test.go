package adapters_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
)

var long = strings.Repeat("Shelf A holds hinges. ", 300)

// markers lists where a body has cache markers, as "message.part" with any lifetime.
func markers(t *testing.T, p adapters.Provider, req target.Request) string {
	t.Helper()
	back := decode(t, p, string(compile(t, p, req).Body))
	var found []string
	note := func(place string, m message.CacheMarker) {
		if m.Enabled {
			found = append(found, strings.TrimSuffix(place+"/"+m.TTL, "/"))
		}
	}
	for i, tool := range back.Tools {
		note(fmt.Sprint("tool", i), tool.CacheMarker)
	}
	for i, m := range back.Messages {
		for n, part := range m.Parts() {
			for _, holder := range append(part.Content(), part) {
				note(fmt.Sprint(i, ".", n), holder.CacheMarker())
			}
		}
	}
	return strings.Join(found, " ")
}

func TestMarkerPlacement(t *testing.T) {
	withMarker := func(ttl string) message.Message {
		return message.New(message.RoleUser, message.TextPart(long).WithCacheMarker(message.CacheMarker{Enabled: true, TTL: ttl}))
	}
	state := message.TextPart("State.").WithLabel(message.Label{Section: "state", Volatile: true})
	thought := message.ReasoningPart("Hm.", message.Origin{Format: claude, Fields: `{"signature":"c2ln"}`})
	tools := []target.Tool{{Name: "a", Description: long}, {Name: "count"}}
	system, ok := message.System(long), message.Assistant("OK.")
	loop := messages{system, ask, call("a"), message.ToolResult("a", "1"), call("b"), message.ToolResult("b", "2")}
	wide := messages{message.User(long), ok, message.User("Many:")}
	for range 30 {
		wide[2] = wide[2].Append(message.TextPart("One more."))
	}
	sonnet := adapters.Anthropic{Model: "claude-sonnet-4-5"}
	for _, tt := range []struct {
		name string
		to   adapters.Provider
		req  target.Request
		want string
	}{
		{"tools, system, last request and end", sonnet, target.Request{Messages: loop, Tools: tools}, "tool1 0.0 3.0 5.0"},
		{"ahead of the tail", sonnet, request(system, ask.Append(state)), "0.0 1.0"},
		{"ahead of the tail in a loop", sonnet, request(append(loop, message.New(message.RoleUser, state))...), "0.0 3.0 5.0"},
		{"a step past the lookback", sonnet, request(wide...), "0.0 2.30"},
		{"never on thinking", sonnet, request(message.User(long), message.New(message.RoleAssistant, thought, state)), "0.0"},
		{"below the minimum", sonnet, request(message.System("Be brief."), ask), ""},
		{"below a larger minimum", adapters.Anthropic{Model: "claude-haiku-4-5"}, request(system, ask), ""},
		{"only past the minimum", sonnet, request(message.System("Be brief."), message.User(long)), "1.0"},
		{"not on deferred tools", sonnet, target.Request{Messages: messages{ask}, Tools: []target.Tool{tools[0], {Name: "b", Deferred: true}}}, "tool1 0.0"},
		{"off", sonnet, target.Request{Messages: messages{system, withMarker("")}, Options: target.Options{Cache: target.CacheOff}}, "1.0"},
		{"a lifetime", sonnet, target.Request{Messages: messages{system, ask}, Options: target.Options{CacheTTL: "1h"}}, "0.0/1h 1.0/1h"},
		{"around a long marker", sonnet, request(system, withMarker("1h"), ok, ask), "0.0/1h 1.0/1h 3.0"},
		{"around a short marker", sonnet, target.Request{Messages: messages{withMarker(""), ok, ask}, Options: target.Options{CacheTTL: "1h"}}, "0.0 2.0"},
		{"the last free slot", sonnet, request(system, withMarker(""), withMarker(""), withMarker(""), ok, ask), "1.0 1.1 1.2 3.0"},
		{"beside a top-level marker", adapters.Anthropic{Model: sonnet.Model, Params: map[string]any{"cache_control": map[string]string{"type": "ephemeral"}}},
			target.Request{Messages: loop, Tools: tools}, "tool1 0.0 3.0"},
		{"Chat", adapters.OpenAI{Model: "gpt-5.6"}, request(loop...), "0.0 3.0 5.0"},
		{"Responses", adapters.OpenAIResponses{Model: "gpt-6.1"}, target.Request{Messages: loop, Options: target.Options{CacheTTL: "12h"}}, "0.0/12h 3.0/12h 5.0/12h"},
		{"an older model", adapters.OpenAI{Model: "gpt-5.4"}, request(system, withMarker("")), ""},
		{"Gemini", adapters.Gemini{}, request(system, withMarker("")), ""},
	} {
		if got := markers(t, tt.to, tt.req); got != tt.want {
			t.Errorf("%s: markers at %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestADecodedRequestGetsMarkersOnlyWhenAsked(t *testing.T) {
	p := adapters.Anthropic{}
	req := decode(t, p, hello(claude, `"system":"`+long+`"`))
	if got := markers(t, p, req); got != "" {
		t.Errorf("markers at %q", got)
	}
	before := mustEncode(t, p, req).Body
	req.Options.Cache = target.CacheOn
	if got := markers(t, p, req); got != "0.0 1.0" {
		t.Errorf("markers at %q", got)
	}
	must(t, adapters.Continues(before, mustEncode(t, p, req).Body))
}

func TestALifetimeThatTheTargetLacksIsALoss(t *testing.T) {
	req := target.Request{Messages: messages{message.User(long)}, Options: target.Options{CacheTTL: "1h"}}
	out := compile(t, adapters.OpenAI{Model: "gpt-5.6"}, req)
	paths{"messages.0.content.0.prompt_cache_breakpoint": `{"mode":"explicit"}`}.check(t, out.Body)
	wantChange(t, out.Losses, "openai/cache-breakpoints")
}

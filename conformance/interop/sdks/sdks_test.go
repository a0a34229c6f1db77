// Package sdks_test runs the official SDKs against loopback servers, through the
// transport and with a compiled body.
package sdks_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/openai/openai-go/v3"
	"github.com/tidwall/gjson"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/chef"
	"github.com/contextchef/contextchef/chef/janitor"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
	"github.com/contextchef/contextchef/internal/fakeapi"
	"github.com/contextchef/contextchef/middleware/transport"
)

// eachWay runs test for each SDK, streaming and not, with each way to plug in.
func eachWay(t *testing.T, test func(*testing.T, sdk, call)) {
	for _, s := range sdks {
		for _, c := range []call{{}, {stream: true}, {roundTripper: true}, {roundTripper: true, stream: true}} {
			if c.texts = []string{"Count the hinges."}; c.roundTripper || s.name != "gemini" {
				t.Run(fmt.Sprintf("%s/stream=%v/roundTripper=%v", s.name, c.stream, c.roundTripper), func(t *testing.T) { test(t, s, c) })
			}
		}
	}
}

func (c *call) connect(t *testing.T, cfg transport.Config, script func(int, fakeapi.Request) fakeapi.Answer) *fakeapi.Server {
	server := fakeapi.New(t, script)
	c.url, c.transport = server.URL, transport.New(cfg)
	t.Cleanup(func() { c.transport.Close() })
	return server
}

func TestThroughTheTransport(t *testing.T) {
	eachWay(t, func(t *testing.T, s sdk, c call) {
		prompt := 0
		server := c.connect(t, transport.Config{
			Prepare: func(_ transport.Request, c *chef.Chef) error {
				return c.SetDynamicState(map[string]string{"task": "stocktaking"})
			},
			OnUsage: func(_ context.Context, _ chef.Payload, u target.Usage) { prompt += u.Prompt },
		}, func(_ int, r fakeapi.Request) fakeapi.Answer {
			return fakeapi.Answer{Call: gjson.Get(r.Body, "[tools.0.name,tools.0.function.name,tools.0.functionDeclarations.0.name].0").Str}
		})
		said, err := s.do(c, transport.WithSession(t.Context(), "s"))
		if err != nil || said != toolName || prompt != fakeapi.Prompt {
			t.Fatalf("said %q, usage %d, error %v", said, prompt, err)
		}
		got := server.Seen()[0]
		if !strings.Contains(got.Body, "stocktaking") || strings.Contains(got.Body, toolName) || !strings.Contains(fmt.Sprint(got.Header), dummyKey) {
			t.Errorf("got %+v", got)
		}
	})
}

func TestTooLongThenSummarised(t *testing.T) {
	eachWay(t, func(t *testing.T, s sdk, c call) {
		server := c.connect(t, transport.Config{Configure: func(transport.Request) (chef.Config, error) {
			return chef.Config{Janitor: janitor.Config{ContextWindow: 100_000, Strategy: janitor.Summarize(transport.Summarize)}}, nil
		}}, func(n int, _ fakeapi.Request) fakeapi.Answer {
			return []fakeapi.Answer{{Status: http.StatusBadRequest, Text: s.tooLong}, {Text: "All about hinges."}, {}}[min(n, 2)]
		})
		for i := range 30 {
			c.texts = append(c.texts, fmt.Sprint(i, strings.Repeat(" brass hinge", 50)))
		}
		said, err := s.do(c, t.Context())
		if seen := server.Seen(); err != nil || said != "Done." || len(seen) != 3 || !strings.Contains(seen[2].Body, "All about hinges.") {
			t.Errorf("said %q after %d requests, error %v", said, len(seen), err)
		}
	})
}

func TestAnSDKsRetriesAreCompiledOnce(t *testing.T) {
	eachWay(t, func(t *testing.T, s sdk, c call) {
		compiles := 0
		server := c.connect(t, transport.Config{Prepare: func(transport.Request, *chef.Chef) error { compiles++; return nil }},
			func(n int, _ fakeapi.Request) fakeapi.Answer {
				return []fakeapi.Answer{{Status: http.StatusTooManyRequests, Text: "{}"}, {Status: http.StatusBadGateway, Text: "{}"}, {}}[n]
			})
		said, err := s.do(c, t.Context())
		if err != nil || said != "Done." || compiles != 1 || len(server.Seen()) != 3 {
			t.Errorf("said %q after %d compiles and %d requests, error %v", said, compiles, len(server.Seen()), err)
		}
	})
}

func TestACompileErrorIsNotRetried(t *testing.T) {
	eachWay(t, func(t *testing.T, s sdk, c call) {
		compiles := 0
		server := c.connect(t, transport.Config{Prepare: func(transport.Request, *chef.Chef) error { compiles++; return errors.New("no state") }}, nil)
		_, err := s.do(c, t.Context())
		if err == nil || !strings.Contains(err.Error(), "no state") || compiles != 1 || len(server.Seen()) > 0 {
			t.Errorf("%d compiles, error %v", compiles, err)
		}
	})
}

func TestSendingTheBodyDirectly(t *testing.T) {
	cook, err := chef.New(chef.Config{})
	if err != nil {
		t.Fatal(err)
	}
	cook.SetHistory([]message.Message{message.User("Is a<b in the café?")})
	eachWay(t, func(t *testing.T, s sdk, c call) {
		if c.roundTripper {
			return // genai has no other way in
		}
		server := fakeapi.New(t, nil)
		if c.payload, err = cook.Compile(t.Context(), withStream(s.adapter, c.stream)); err != nil {
			t.Fatal(err)
		}
		c.url = server.URL
		said, err := s.do(c, t.Context())
		if err != nil || said != "Done." {
			t.Fatalf("said %q, error %v", said, err)
		}
		if got := server.Seen()[0]; got.Body != string(c.payload.Body()) || got.URL != c.payload.Path() {
			t.Errorf("sent %s to %s\nwant %s", got.Body, got.URL, c.payload.Body())
		}
	})
}

func withStream(a target.Adapter, stream bool) target.Adapter {
	if !stream {
		return a
	}
	const params = `{"stream":true}`
	switch a := a.(type) {
	case adapters.OpenAI:
		a.Params = params
		return a
	case adapters.OpenAIResponses:
		a.Params = params
		return a
	case adapters.Anthropic:
		a.Params = params
		return a
	}
	return a
}

// The docs warn of this; the test says when the warning can go.
func TestParamTypesLoseData(t *testing.T) {
	const body = `{"model":"m","max_tokens":9,"newer_field":1,"messages":[{"role":"user","content":"Hello."}]}`
	for _, params := range []any{new(openai.ChatCompletionNewParams), new(anthropic.MessageNewParams)} {
		err := json.Unmarshal([]byte(body), params)
		again, err2 := json.Marshal(params)
		if err := errors.Join(err, err2); err != nil || strings.Contains(string(again), "newer_field") {
			t.Errorf("%T gives %s, error %v", params, again, err)
		}
	}
}

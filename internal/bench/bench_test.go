package bench_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/chef"
	"github.com/contextchef/contextchef/chef/janitor"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
	"github.com/contextchef/contextchef/chef/tokens"
	"github.com/contextchef/contextchef/internal/convo"
	"github.com/contextchef/contextchef/internal/testenv"
)

type messages = []message.Message

var targets = []adapters.Provider{
	adapters.OpenAI{Model: "gpt-4o"}, adapters.OpenAIResponses{Model: "gpt-5"},
	adapters.Anthropic{Model: "claude-sonnet-4-5", MaxTokens: 4096}, adapters.Gemini{Model: "gemini-2.5-pro"},
}

// budgeted counts every request and cuts none.
var budgeted = chef.Config{Janitor: janitor.Config{ContextWindow: 100_000_000}}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func generated(steps int) target.Request {
	return target.Request{Messages: convo.Random(rand.New(rand.NewPCG(1, 1)), steps), Tools: convo.Tools()}
}

// workload is the first 100,000 tokens of a recorded session, or a generated
// conversation of that size where the recording is absent.
func workload(b *testing.B) target.Request {
	b.Helper()
	req := generated(1000)
	if path, ok := testenv.FindShared("data", "transcripts", "pi-large-session.json"); ok {
		data, err := os.ReadFile(path)
		must(b, err)
		req, _, err = adapters.Decode(data)
		must(b, err)
	}
	n, size, counter := 0, 0, tokens.For(target.Profile{})
	for ; size < 100_000 || req.Messages[n].Role() != message.RoleAssistant; n++ {
		size += counter.Message(req.Messages[n])
	}
	req.Messages = req.Messages[:n:n]
	return req
}

func loaded(tb testing.TB, cfg chef.Config, req target.Request) *chef.Chef {
	tb.Helper()
	c, err := chef.New(cfg)
	must(tb, err)
	c.Load(req)
	return c
}

func compile(tb testing.TB, c *chef.Chef, to target.Adapter) []byte {
	p, err := c.Compile(tb.Context(), to)
	must(tb, err)
	return p.Body()
}

func newStep(i int) messages {
	id := fmt.Sprint("call_new_", i)
	return messages{
		message.Assistant("", message.CallPart(id, "read", message.JSON(fmt.Sprintf(`{"path":"src/file%d.go"}`, i)))),
		message.ToolResult(id, string(bytes.Repeat(fmt.Appendf(nil, "line %d of the file that was read\n", i), 30))),
	}
}

type plainCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

type plainMessage struct {
	Role       string      `json:"role"`
	Content    string      `json:"content"`
	ToolCalls  []plainCall `json:"tool_calls,omitempty"`
	ToolCallID string      `json:"tool_call_id,omitempty"`
}

// baseline returns B: encoding/json marshalling the conversation from plain structs.
func baseline(b *testing.B, req target.Request) func() {
	plain := make([]plainMessage, len(req.Messages))
	for i, m := range req.Messages {
		plain[i] = plainMessage{Role: string(m.Role()), Content: m.Text()}
		for _, call := range m.ToolCalls() {
			c := plainCall{ID: call.ID, Type: "function"}
			c.Function.Name, c.Function.Arguments = call.Name, string(call.Arguments)
			plain[i].ToolCalls = append(plain[i].ToolCalls, c)
		}
		if m.HasToolResults() {
			plain[i].ToolCallID = m.Part(0).CallID()
		}
	}
	return func() {
		_, err := json.Marshal(plain)
		must(b, err)
	}
}

// compare times work and base in alternating batches, so that both meet the same
// machine and each pays for its own garbage, and reports the median ratio.
func compare(b *testing.B, unit string, prepare, work, base func()) {
	const batch = 20
	timed := func(f func()) float64 {
		start := time.Now()
		for range batch {
			f()
		}
		return float64(time.Since(start).Microseconds()) / batch
	}
	var works, ratios []float64
	for b.Loop() {
		prepare()
		w := timed(work)
		works, ratios = append(works, w), append(ratios, w/timed(base))
	}
	median := func(v []float64) float64 { return slices.Sorted(slices.Values(v))[len(v)/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(works), "µs")
	b.ReportMetric(median(ratios), unit)
}

func BenchmarkNextTurn(b *testing.B) {
	req := workload(b)
	b.Log(len(req.Messages), "messages")
	for _, to := range targets {
		b.Run(to.Format(), func(b *testing.B) {
			var c *chef.Chef
			var history messages
			turn := 0
			compare(b, "B", func() {
				c, history = loaded(b, budgeted, req), slices.Clone(req.Messages)
				c.SetSystemPrompt()
				c.SetHistory(history)
				compile(b, c, to)
			}, func() {
				turn++
				history = append(history, newStep(turn)...)
				c.SetHistory(history)
				compile(b, c, to)
			}, baseline(b, req))
		})
	}
}

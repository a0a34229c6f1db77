package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/contextchef/contextchef/chef"
	"github.com/contextchef/contextchef/chef/janitor"
	"github.com/contextchef/contextchef/chef/memory"
	"github.com/contextchef/contextchef/chef/message"
)

func (s suite) notAlias() {
	s.sub("TransformToolResult", func(s suite) {
		c := s.chef(chef.Config{TransformToolResult: func(_ context.Context, r chef.ToolResult) (string, error) {
			return r.Name + " " + r.CallID + " " + r.Text, nil
		}})
		c.AppendHistory(toolStep()...)
		c.UseBeforeOverflow(func(_ context.Context, b chef.BeforeOverflow) (chef.Verdict, error) {
			s.holds(textOf(b.History), "search call_1 RESULT")
			return chef.Proceed, nil
		})
		s.holds(s.body(c), "search call_1 RESULT")
		equal(s, "the caller's result", c.History()[2].Text(), "RESULT")
	})
	s.sub("OnBeforeCompress", suite.beforeCompress)
	s.sub("OnCompress", func(s suite) {
		for _, fail := range failures() {
			var log bytes.Buffer
			var ran trail
			c := s.full(chef.Config{Logger: logTo(&log), Janitor: janitor.Config{
				OnBeforeCompress: func(ctx context.Context, _ messages, _ janitor.Budget) (messages, error) { return nil, fail(ctx) },
				OnCompress: func(ctx context.Context, summary string, count int, d janitor.Details) error {
					ran = append(ran, fmt.Sprint(summary, " ", count == len(d.Messages), " ", d.Messages[0].Text()))
					return fail(ctx)
				},
			}})
			c.OnCompress(note[chef.Compress](&ran, "event"))
			s.holds(s.body(c), "SUMMARY")
			s.holds(log.String(), "OnBeforeCompress", errHook.Error(), "OnCompress", errHook.Error())
			equal(s, "callback and event", ran, trail{"SUMMARY true OLDEST", "event"})
		}
	})
}

func (s suite) beforeCompress() {
	calls := 0
	cfg := janitor.Config{OnBeforeCompress: func(_ context.Context, history messages, _ janitor.Budget) (messages, error) {
		calls++
		return history[len(history)-3:], nil
	}}
	c := s.full(chef.Config{Janitor: cfg})
	c.SetHistory(long()[:3])
	s.compile(c)
	equal(s, "calls under the trigger", calls, 0)
	c.SetHistory(long())
	s.lacks(s.body(c), "OLDEST", "SUMMARY")

	alone, err := janitor.New(tight(s.to, cfg), janitor.Host{})
	s.ok(err)
	out, err := alone.Compact(s.Context(), janitor.Input{History: long()})
	s.ok(err)
	equal(s, "calls, and what a Janitor with no chef keeps", []int{calls, len(out.History)}, []int{2, 3})
}

func (s suite) memoryHooks() {
	var ran trail
	add := func(words ...any) error { ran = append(ran, fmt.Sprintf("%v", words)); return nil }
	c := s.chef(chef.Config{OwnTools: chef.OwnTools{Context: true}, Memory: memory.Config{
		AllowedKeys:     []string{"open", "vetoed"},
		OnMemoryUpdate:  func(_ context.Context, c memory.Change) (bool, error) { return c.Key != "vetoed", add("update", c.Key) },
		OnMemoryChanged: func(_ context.Context, c memory.Change) error { return add("changed", c.Type, c.Key) },
		OnMemoryExpired: func(_ context.Context, e memory.Entry) error { return add("expired", e.Value, e.Description) },
	}})
	c.OnMemoryChanged(func(_ context.Context, e chef.MemoryChanged) error { return add("changed event", e.Type, e.Key) })
	c.OnMemoryExpired(func(_ context.Context, e chef.MemoryExpired) error { return add("expired event", e.Entry.Value) })
	expect := func(what string, want ...string) {
		s.Helper()
		equal(s, what, ran, want)
		ran = nil
	}
	ctx, model := s.Context(), c.Memory().Model()

	equal(s, "a key that is not allowed is refused", errors.Is(model.Create(ctx, "other", "v"), memory.ErrNotAllowed), true)
	expect("hooks for a key that is not allowed")
	equal(s, "a vetoed write is refused", errors.Is(model.Create(ctx, "vetoed", "v"), memory.ErrVetoed), true)
	expect("hooks for a vetoed write", "[update vetoed]")
	result, err := c.HandleTool(ctx, message.ToolCall{ID: "1", Name: "context", Arguments: `{"command":"create","path":"context://memory/open","file_text":"v"}`})
	s.ok(err)
	expect("hooks for "+result.Text(), "[update open]", "[changed set open]", "[changed event set open]")
	s.ok(c.Memory().Delete(ctx, "open"))
	expect("hooks for the program's delete", "[changed delete open]", "[changed event delete open]")

	s.ok(c.Memory().Set(ctx, "other", "BRIEF", memory.WithTTL(memory.TTL{Turns: 1}), memory.WithDescription("about")))
	expect("hooks for the program's write", "[changed set other]", "[changed event set other]")
	s.holds(s.body(c), "BRIEF")
	s.lacks(s.body(c), "BRIEF")
	expect("hooks for an expiry", "[expired BRIEF about]", "[expired event BRIEF]", "[changed expire other]", "[changed event expire other]")
}

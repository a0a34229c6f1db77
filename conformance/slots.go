package conformance

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/contextchef/contextchef/chef"
	"github.com/contextchef/contextchef/chef/janitor"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/skill"
)

func (s suite) order() {
	var ran trail
	c, twice := s.chef(chef.Config{}), note[chef.BeforeAdapt](&ran, "twice")
	first := c.UseBeforeAdapt(twice)
	c.UseBeforeAdapt(note[chef.BeforeAdapt](&ran, "between"))
	c.UseBeforeAdapt(twice)
	done := note[chef.CompileDone](&ran, "done")
	sub := c.OnCompileDone(done)
	c.OnCompileDone(done)
	s.compile(c)
	equal(s, "handlers", ran, trail{"twice", "between", "twice", "done", "done"})

	equal(s, "removals", []bool{c.Unuse(first), c.Unuse(first), c.Off(sub), c.Unuse(chef.Handle{})}, []bool{true, false, true, false})
	ran = nil
	s.compile(c)
	equal(s, "handlers after removal", ran, trail{"between", "twice", "done"})

	s.sub("slots-and-events", func(s suite) {
		ran = nil
		c := s.full(chef.Config{})
		for name := range slotUses(nil) {
			slotUses(func(context.Context) error { ran = append(ran, name); return nil })[name](c)
		}
		c.OnCompileStart(note[chef.CompileStart](&ran, "compile:start"))
		c.OnCompressStart(note[chef.CompressStart](&ran, "compress:start"))
		c.OnCompress(note[chef.Compress](&ran, "compress"))
		c.OnCompressEnd(note[chef.CompressEnd](&ran, "compress:end"))
		c.OnCompileDone(note[chef.CompileDone](&ran, "compile:done"))
		s.compile(c)
		equal(s, "one compile", ran, trail{
			"compile:start", "before-overflow", "compress:start", "compress", "after-overflow", "compress:end",
			"before-assemble", "after-assemble", "before-adapt", "after-adapt", "compile:done",
		})
	})
}

func (s suite) snapshot() {
	var ran trail
	var slot chef.Handle
	var event chef.Subscription
	c := s.chef(chef.Config{})
	c.UseBeforeAdapt(func(context.Context, chef.BeforeAdapt) error {
		if c.Unuse(slot) {
			c.UseBeforeAdapt(note[chef.BeforeAdapt](&ran, "added slot"))
		}
		return nil
	})
	slot = c.UseBeforeAdapt(note[chef.BeforeAdapt](&ran, "removed slot"))
	c.OnCompileDone(func(context.Context, chef.CompileDone) error {
		if c.Off(event) {
			c.OnCompileDone(note[chef.CompileDone](&ran, "added event"))
		}
		return nil
	})
	event = c.OnCompileDone(note[chef.CompileDone](&ran, "removed event"))
	s.compile(c)
	s.compile(c)
	equal(s, "two compiles", ran, trail{"removed slot", "removed event", "added slot", "added event"})
}

func (s suite) veto() {
	var budgets []janitor.Budget
	var results []bool
	watch := func(c *chef.Chef) *chef.Chef {
		c.UseBeforeOverflow(func(_ context.Context, b chef.BeforeOverflow) (chef.Verdict, error) {
			budgets = append(budgets, b.Budget)
			return chef.Proceed, nil
		})
		c.UseAfterOverflow(func(_ context.Context, a chef.AfterOverflow) error {
			results = append(results, a.Result != nil)
			return nil
		})
		return c
	}
	s.compile(watch(s.chef(chef.Config{})))

	c := s.full(chef.Config{})
	veto := c.UseBeforeOverflow(skipping)
	p := s.compile(watch(c))
	s.holds(string(p.Body()), "OLDEST")
	equal(s, "Meta.OverflowSkipped", p.Meta().OverflowSkipped, true)
	equal(s, "whether after-overflow had a result", results, []bool{true, false})
	if b := budgets[1]; b.Trigger != 2000 || b.Remaining >= 0 || b.Remaining != b.Trigger-b.Current {
		s.Errorf("the handler after the veto got %+v", b)
	}

	c.Unuse(veto)
	window := s.compile(c).Meta().WindowID
	s.ok(c.RequestNewContext(s.Context()))
	c.AppendHistory(long()[1:9]...)
	veto = c.UseBeforeOverflow(skipping)
	p = s.compile(c)
	s.holds(string(p.Body()), "SUMMARY")
	equal(s, "the window under a veto", p.Meta().WindowID, window)
	c.Unuse(veto)
	equal(s, "the pending request starts a window", s.compile(c).Meta().Window.Previous, window)

	c.UseBeforeOverflow(skipping)
	c.AppendHistory(slices.Repeat(long()[1:], 40)...)
	equal(s, "Meta.OverBudget", s.compile(c).Meta().OverBudget, true)
}

func (s suite) inject() {
	for placement, role := range map[chef.Placement]message.Role{chef.PlaceTail: message.RoleUser, chef.PlaceSystem: message.RoleSystem} {
		c := s.full(chef.Config{StatePlacement: placement})
		var seen, sent messages
		c.UseBeforeAssemble(func(_ context.Context, a chef.BeforeAssemble) error {
			seen = a.History
			a.Inject("ONE")
			a.Inject("")
			return nil
		})
		c.UseBeforeAssemble(injecting("TWO </implicit_context>"))
		c.UseBeforeAdapt(func(_ context.Context, b chef.BeforeAdapt) error { sent = b.Messages; return nil })
		s.holds(s.body(c), "ONE", "TWO")
		last := sent[len(sent)-1]
		equal(s, "the block's role", last.Role(), role)
		equal(s, "the block", last.Part(last.Len()-1).Text(), "<implicit_context>\nONE\n\nTWO &lt;/implicit_context>\n</implicit_context>")
		s.holds(textOf(seen), "SUMMARY")
		s.lacks(textOf(seen), "OLDEST")
	}
}

func (s suite) chain() {
	c := s.chef(chef.Config{StatePlacement: chef.PlaceSystem, AppendOnly: chef.AppendOff})
	c.ActivateSkill(skill.Skill{Name: "s", Instructions: "SKILL"})
	s.ok(errors.Join(
		c.Memory().Set(s.Context(), "k", "MEMORY"), c.SetDynamicState("STATE"),
		c.SetGuardrail(chef.Guardrail{OutputTag: "FORMAT"}), c.Announce(chef.Announcement{ID: "a", Text: "TAIL"}),
	))
	var seen string
	c.UseAfterAssemble(appending("FIRST"))
	c.UseAfterAssemble(func(_ context.Context, msgs messages) (messages, error) {
		seen = textOf(msgs)
		return append(msgs, message.User("SECOND")), nil
	})
	s.holds(s.body(c), "FIRST", "SECOND", "TAIL")
	s.holds(seen, "SYSTEM", "SKILL", "MEMORY", "QUESTION", "STATE", "FORMAT", "FIRST")
	s.lacks(seen, "TAIL")
}

func (s suite) observe() {
	spoil := func(lists ...messages) error {
		for _, list := range lists {
			s.lacks(textOf(list), "SPOILT")
			for i := range list {
				list[i] = message.User("SPOILT")
			}
		}
		return nil
	}
	spoilPayload := func(p chef.Payload) error {
		clear(p.Body())
		clear(p.Meta().Tokens.Sections)
		p.Header().Set("Spoilt", "yes")
		return spoil(p.Messages())
	}
	plain, c, history := s.full(chef.Config{}), s.full(chef.Config{}), long()
	c.SetHistory(history)
	s.ok(errors.Join(plain.SetDynamicState("STATE"), c.SetDynamicState("STATE")))
	for range 2 {
		c.OnCompileStart(func(_ context.Context, e chef.CompileStart) error { return spoil(e.SystemPrompt, e.History) })
		c.UseBeforeOverflow(func(_ context.Context, b chef.BeforeOverflow) (chef.Verdict, error) {
			return chef.Proceed, spoil(b.History)
		})
		c.OnCompress(func(_ context.Context, e chef.Compress) error { return spoil(e.Details.Messages) })
		c.UseAfterOverflow(func(_ context.Context, a chef.AfterOverflow) error {
			equal(s, "Result.Compressed", a.Result.Compressed, true)
			a.Result.Compressed = false
			return spoil(a.History, a.Result.Details.Messages)
		})
		c.UseBeforeAssemble(func(_ context.Context, a chef.BeforeAssemble) error {
			equal(s, "the raw state", string(a.DynamicState), `"STATE"`)
			clear(a.DynamicState)
			return spoil(a.SystemPrompt, a.History)
		})
		c.UseBeforeAdapt(func(_ context.Context, b chef.BeforeAdapt) error { return spoil(b.Messages) })
		c.UseAfterAdapt(func(_ context.Context, a chef.AfterAdapt) error { return spoilPayload(a.Payload) })
		c.OnCompileDone(func(_ context.Context, e chef.CompileDone) error { return spoilPayload(e.Payload) })
	}
	got, want := s.compile(c), s.compile(plain)
	equal(s, "the body", string(got.Body()), string(want.Body()))
	equal(s, "the header", got.Header(), want.Header())
	equal(s, "the sections", got.Meta().Tokens.Sections, want.Meta().Tokens.Sections)
	equal(s, "the caller's slice and the chef's history", []messages{history, c.History()}, []messages{long(), long()})
}

func failures() []func(context.Context) error {
	return []func(context.Context) error{
		func(context.Context) error { return errHook },
		func(context.Context) error { panic(errHook) },
	}
}

func (s suite) slotError() {
	for _, fail := range failures() {
		for name, use := range slotUses(fail) {
			c := s.chef(chef.Config{})
			h := use(c)
			s.holds(s.fails(s.Context(), c, errHook), "slot "+name, "suite.go:")
			c.Unuse(h)
			s.compile(c)
		}
	}
}

func (s suite) eventError() {
	for _, fail := range failures() {
		var log bytes.Buffer
		var ran trail
		c := s.chef(chef.Config{Logger: logTo(&log)})
		c.OnCompileStart(ignoring[chef.CompileStart](fail))
		c.OnCompileStart(note[chef.CompileStart](&ran, "next"))
		s.holds(s.body(c), "QUESTION")
		s.holds(log.String(), "compile:start", errHook.Error())
		equal(s, "the handler after the failure", ran, trail{"next"})
	}
}

func (s suite) checks() {
	play := func(on bool, register func(*chef.Chef)) string {
		var log bytes.Buffer
		var found []string
		c := s.chef(chef.Config{PipelineChecks: on, Logger: logTo(&log)})
		c.SetHistory(append(messages{message.User("PINNED").Pin(), message.Assistant("ANSWER"), message.User("QUESTION")}, toolStep()...))
		s.ok(c.SetDynamicState("STATE"))
		c.OnPipelineInvariant(func(_ context.Context, e chef.PipelineInvariant) error {
			found = append(found, string(e.Phase)+": "+e.Message)
			return nil
		})
		register(c)
		s.compile(c)
		equal(s, "violations in the log", strings.Count(log.String(), "pipeline check"), len(found))
		return strings.Join(found, "\n")
	}
	lose := func(c *chef.Chef) {
		c.UseAfterAssemble(func(_ context.Context, msgs messages) (messages, error) {
			return slices.DeleteFunc(msgs, func(m message.Message) bool { return m.Pinned() || m.HasToolResults() }), nil
		})
	}
	s.holds(play(true, lose), "assemble: a pinned", "assemble: a tool pair was split")
	equal(s, "with checks off", play(false, lose), "")
	equal(s, "with no handler", play(true, func(*chef.Chef) {}), "")
	equal(s, "when a later handler mends the damage", play(true, func(c *chef.Chef) {
		var whole messages
		c.UseAfterAssemble(func(_ context.Context, msgs messages) (messages, error) { whole = msgs; return msgs, nil })
		lose(c)
		c.UseAfterAssemble(func(context.Context, messages) (messages, error) { return whole, nil })
	}), "")
	s.holds(play(true, func(c *chef.Chef) {
		c.WrapTail(func(next chef.TailHandler) chef.TailHandler {
			return func(ctx context.Context, in chef.TailInput) (chef.TailOutput, error) {
				in.Messages[2] = message.Assistant("CHANGED")
				return next(ctx, in)
			}
		})
	}), "tail: messages[2] changed")
}

package chef_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/chef"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/skill"
	"github.com/contextchef/contextchef/chef/target"
)

func reason(p chef.Payload) chef.BreakReason {
	if b := p.Meta().Break; b != nil {
		return b.Reason
	}
	return ""
}

func TestARepairThatGoesIsABreak(t *testing.T) {
	c := newChef(t, chef.Config{}, message.User("Q"), thinker(t, "SIG1", saying))
	contains(t, body(t, c, fable), "Continue.")
	c.AppendHistory(thinker(t, "SIG2", saying), message.User("Thanks."))
	p := compile(t, c, fable)
	contains(t, string(p.Body()), "!Continue.", "!SIG2")
	equal(t, "the reason", reason(p), chef.BreakRepair)

	c = newChef(t, chef.Config{}, message.User("Q"), step("1", "")[0], message.User("Any news?"))
	compile(t, c, claude)
	equal(t, "a repair that stays", reason(compile(t, c, claude)), "")
	c.AppendHistory(message.ToolResult("1", "late"), message.User("Now?"))
	equal(t, "a late result", reason(compile(t, c, claude)), chef.BreakRepair)
}

func TestOnlyTheFirstDeferredToolIsABreak(t *testing.T) {
	c, tools := newChef(t, chef.Config{}, chat(1)...), []target.Tool{{Name: "first"}}
	for i, want := range []chef.BreakReason{"", chef.BreakTools, ""} {
		c.SetTools(tools...)
		equal(t, fmt.Sprint(i, " deferred"), reason(compile(t, c, fable)), want)
		tools = append(tools, target.Tool{Name: fmt.Sprint("later", i), Deferred: true})
		turn(c)
	}
}

func TestAdditionsFollowAFinishedReply(t *testing.T) {
	c := newChef(t, chef.Config{}, message.User("Q"), thinker(t, "SIG1", saying))
	must(t, c.SetDynamicState("STATE"))
	first := compile(t, c, fable)
	contains(t, string(first.Body()), "STATE", "SIG1", "!Continue.")
	c.AppendHistory(thinker(t, "SIG2", saying), message.User("Thanks."))
	must(t, adapters.Continues(first.Body(), compile(t, c, fable).Body()))
}

func TestAFirstAdditionIsNoBreak(t *testing.T) {
	for _, mode := range []chef.AppendMode{chef.AppendOn, chef.AppendOff} {
		c := newChef(t, chef.Config{AppendOnly: mode}, chat(2)...)
		compile(t, c, gpt)
		must(t, c.SetDynamicState(1))
		equal(t, string(mode), reason(compile(t, c, gpt)), "")
	}
}

func TestBreaksBlameTheRightParty(t *testing.T) {
	shout := func(_ context.Context, r chef.ToolResult) (string, error) { return strings.ToUpper(r.Text), nil }
	history := append(chat(3), step("1", "result")...)
	c := newChef(t, chef.Config{TransformToolResult: shout}, history...)
	must(t, c.RequestNewContext(t.Context()))
	compile(t, c, gpt)
	history[0] = history[0].Pin()
	c.SetHistory(history)
	equal(t, "a pin in what was cut", reason(compile(t, c, gpt)), chef.BreakHistory)

	c, calls := newChef(t, chef.Config{}, chat(1)...), 0
	c.WrapMemory(func(chef.MemoryHandler) chef.MemoryHandler {
		return func(context.Context, chef.MemoryInput) (chef.MemoryOutput, error) {
			calls++
			return chef.MemoryOutput{Text: fmt.Sprint(calls)}, nil
		}
	})
	compile(t, c, gpt)
	contains(t, compile(t, c, gpt).Meta().Break.Handler, "memory middleware")
}

func TestAppendOnlyCountsAnUnchangedBlockOnce(t *testing.T) {
	c, text := newChef(t, chef.Config{AppendOnly: chef.AppendOn, Janitor: window(8000).Janitor}, chat(1)...), words(2000)
	c.ActivateSkill(skill.Skill{Name: "s", Instructions: words(2000)})
	c.UseBeforeAssemble(inject(&text))
	for range 5 {
		equal(t, "a cut", compile(t, c, gpt).Meta().Compressed, false)
		turn(c)
	}
	// A block that keeps changing is expected to, once one compile has shown it.
	failures := 0
	for i := range 8 {
		text = fmt.Sprint(i, words(3500))
		if _, err := c.Compile(t.Context(), gpt); err != nil {
			failures++
			compile(t, c, gpt)
		}
		turn(c)
	}
	if failures > 1 {
		t.Errorf("%d compiles failed", failures)
	}
}

func TestOverflowMiddlewareMayRebuildItsValues(t *testing.T) {
	c, cuts := newChef(t, window(4000), chat(25)...), 0
	c.WrapOverflow(func(next chef.OverflowHandler) chef.OverflowHandler {
		return func(ctx context.Context, in chef.OverflowInput) (chef.OverflowOutput, error) {
			in.History = append(in.History, message.User("REMINDER"))
			out, err := next(ctx, in)
			return chef.OverflowOutput{History: out.History, Result: out.Result}, err
		}
	})
	for range 5 {
		c.AppendHistory(chat(2)[1:]...)
		p := compile(t, c, gpt)
		equal(t, "reminders", strings.Count(string(p.Body()), "REMINDER"), 1)
		if p.Meta().Compressed {
			cuts++
		}
	}
	equal(t, "cuts", cuts, 1)
}

package chef_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/chef"
	"github.com/contextchef/contextchef/chef/janitor"
	"github.com/contextchef/contextchef/chef/memory"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/offload"
	"github.com/contextchef/contextchef/chef/skill"
	"github.com/contextchef/contextchef/chef/target"
)

// shouting rewrites what the adapter inside it gives.
type shouting struct{ adapters.OpenAI }

func (s shouting) Encode(ctx context.Context, req target.Request) (target.Encoded, error) {
	out, err := s.OpenAI.Encode(ctx, req)
	out.Body = []byte(strings.ToUpper(string(out.Body)))
	return out, err
}

func TestAnAdapterThatWrapsABuiltInOneGetsItsBody(t *testing.T) {
	c := newChef(t, chef.Config{}, chat(1)...)
	equal(t, "the body", body(t, c, shouting{gpt}), strings.ToUpper(body(t, c, gpt)))
}

func TestPlacement(t *testing.T) {
	question := messages{message.User("Q")}
	inTail := chef.Config{SkillPlacement: skill.Tail, Memory: memory.Config{Placement: memory.Tail}}
	const tail = "skill memory state injection announcement guardrail"
	for name, tt := range map[string]struct {
		cfg       chef.Config
		placement chef.Placement
		history   messages
		want      string
	}{
		"defaults": {chef.Config{}, "", question, "system(skill) system(memory) user(Q state injection announcement) system(guardrail)"},
		"as system": {
			chef.Config{StatePlacement: chef.PlaceSystem}, chef.PlaceSystem, question,
			"system(skill) system(memory) user(Q) system(state injection) system(announcement) system(guardrail)",
		},
		"in the tail":        {inTail, chef.PlaceTail, question, "user(Q " + tail + ")"},
		"after tool results": {inTail, chef.PlaceTail, slices.Concat(question, step("1", "r")), "user(Q) assistant(tool_call) tool(tool_result) user(" + tail + ")"},
		"ahead of a prefill": {inTail, "", messages{question[0], message.Assistant("A")}, "user(Q skill memory state injection announcement) system(guardrail) assistant(A)"},
		"with no history":    {inTail, chef.PlaceTail, nil, "user(" + tail + ")"},
		"append-only":        {chef.Config{AppendOnly: chef.AppendOn}, "", question, "user(Q skill memory state injection announcement) system(guardrail)"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newChef(t, tt.cfg, tt.history...)
			c.ActivateSkill(skill.Skill{Name: "s", Instructions: "i"})
			c.UseBeforeAssemble(inject(new("text")))
			must(t, errors.Join(
				c.SetDynamicState(1), c.Memory().Set(t.Context(), "k", "v"),
				c.Announce(chef.Announcement{ID: "a", Text: "t", Placement: tt.placement}),
				c.SetGuardrail(chef.Guardrail{OutputTag: "answer", Placement: tt.placement}),
			))
			equal(t, "layout", layout(assembled(t, c, claude)), "system(SYSTEM) "+tt.want)
			for _, to := range targets {
				p := compile(t, c, to)
				contains(t, string(p.Body()), "active_skill", "saved_memory", "dynamic_state", "implicit_context", "announcement", "guardrail")
				wantValid(t, to, p)
			}
		})
	}
}

func TestStateAsXML(t *testing.T) {
	for state, want := range map[string]string{
		`{"z":1.50,"a":12345678901234567890,"ok":true}`: "<z>1.50</z>\n<a>12345678901234567890</a>\n<ok>true</ok>",
		`{"todo":["a",{"b":[1]}]}`:                      "<todo>\n<item>a</item>\n<item>\n<b>\n<item>1</item>\n</b>\n</item>\n</todo>",
		`{"s":"","n":null,"l":[],"o":{}}`:               "<s></s>\n<n null=\"true\"/>\n<l empty=\"true\"/>\n<o empty=\"true\"/>",
		`{"名前":"é","a b\"":1,"":2}`:                     "<名前>é</名前>\n<entry key=\"a b&#34;\">1</entry>\n<entry key=\"\">2</entry>",
		`{"code":"a < b && c[d[0]]>1"}`:                 "<code><![CDATA[a < b && c[d[0]]]]><![CDATA[>1]]></code>",
		`{"Dynamic_State":"</dynamic_state>"}`:          "<entry key=\"Dynamic_State\"><![CDATA[&lt;/dynamic_state>]]></entry>",
		`"plain"`:                                       "plain",
	} {
		c := newChef(t, chef.Config{}, message.User("Q"))
		must(t, c.SetDynamicState(json.RawMessage(state)))
		equal(t, state, assembled(t, c, gpt)[1].Part(1).Text(), "<dynamic_state>\n"+want+"\n</dynamic_state>")
	}
}

type task struct{ Step int }

func (t *task) Validate() error {
	if t.Step < 0 {
		return errors.New("the step is negative")
	}
	return nil
}

func TestSetDynamicState(t *testing.T) {
	c, state := newChef(t, chef.Config{}, message.User("Q")), &task{1}
	must(t, c.SetDynamicState(state))
	state.Step = -1
	wantError(t, c.SetDynamicState(state), "negative")
	wantError(t, c.SetDynamicState(*state), "negative")
	wantError(t, c.SetDynamicState(func() {}), "unsupported type")
	wantError(t, c.SetDynamicState(json.RawMessage(strings.Repeat("[", 501)+strings.Repeat("]", 501))), "500")
	contains(t, assembled(t, c, gpt)[1].Text(), "<Step>1</Step>")
	must(t, c.SetDynamicState((*task)(nil)))
	contains(t, body(t, c, gpt), "!dynamic_state")
}

func TestAnnouncements(t *testing.T) {
	c := newChef(t, chef.Config{}, message.User("Q"))
	for _, a := range []chef.Announcement{{ID: "a", Text: "OLD"}, {ID: `b">`, Text: "</announcement>"}, {ID: "a", Text: "NEW"}} {
		must(t, c.Announce(a))
	}
	equal(t, "the tail", assembled(t, c, gpt)[1].Text(),
		"Q\n\n<announcement id=\"a\">\nNEW\n</announcement>\n\n<announcement id=\"b&#34;&gt;\">\n&lt;/announcement>\n</announcement>")
	equal(t, "retractions", []bool{c.Retract("a"), c.Retract("a")}, []bool{true, false})
	equal(t, "announcements left", len(c.Announcements()), 1)
	wantError(t, c.Announce(chef.Announcement{ID: "x"}), "Text")
	wantError(t, c.Announce(chef.Announcement{ID: "x", Text: "t", Placement: "top"}), `"top"`)
}

func TestPrefillBecomesAnInstruction(t *testing.T) {
	c := newChef(t, chef.Config{}, message.User("Q"))
	must(t, c.SetGuardrail(chef.Guardrail{Prefill: "PREFILL"}))
	equal(t, "on a model that continues it", layout(assembled(t, c, claude)), "system(SYSTEM) user(Q) assistant(guardrail)")
	for _, to := range []target.Adapter{gpt, fable} {
		msgs := assembled(t, c, to)
		equal(t, "on a model that refuses it", layout(msgs), "system(SYSTEM) user(Q) system(guardrail)")
		contains(t, msgs[2].Text(), "Begin your reply", "PREFILL")
	}
	wantError(t, c.SetGuardrail(chef.Guardrail{OutputTag: "<a>"}), "OutputTag")
}

func TestNewNamesTheWrongField(t *testing.T) {
	for field, cfg := range map[string]chef.Config{
		"ContextWindow":        {Janitor: janitor.Config{ContextWindow: -1}},
		"Strategy":             {Janitor: janitor.Config{Strategy: janitor.Summarize(nil)}},
		"Session":              {Session: " "},
		"ReuseSummaries":       {ReuseSummaries: true},
		"StatePlacement":       {StatePlacement: "top"},
		"SkillPlacement":       {SkillPlacement: "top"},
		"AppendOnly":           {AppendOnly: "yes"},
		"Cache":                {Cache: "yes"},
		"CacheTTL is \"1 hour": {CacheTTL: "1 hour"},
		"CacheTTL":             {Cache: target.CacheOff, CacheTTL: "1h"},
		"Writable":             {OwnTools: chef.OwnTools{Writable: []string{"session"}}},
		"Offload":              {Offload: offload.Config{Threshold: -5}},
		"DefaultTTL":           {Memory: memory.Config{DefaultTTL: memory.TTL{Turns: -1}}},
	} {
		_, err := chef.New(cfg)
		wantError(t, err, field)
	}
}

func TestMisuseIsAnErrorNotAPanic(t *testing.T) {
	c := newChef(t, chef.Config{}, message.User("Q"), message.Message{})
	_, err := c.Compile(t.Context(), gpt)
	wantError(t, err, "history[1]")
	_, err = c.Compile(t.Context(), nil)
	wantError(t, err, "target is nil")

	c.SetHistory(chat(0))
	c.UseAfterAssemble(nil)
	c.Wrap(nil)
	equal(t, "registrations of nil", len(c.Registered()), 0)
	h := c.WrapTail(func(chef.TailHandler) chef.TailHandler { return nil })
	_, err = c.Compile(t.Context(), gpt)
	wantError(t, err, "tail", "panic")
	c.Unuse(h)
	compile(t, c, gpt, chef.Option{})
	equal(t, "a zero payload's body", len(chef.Payload{}.Body())+chef.Payload{}.Meta().Tokens.Total, 0)
}

package pruner_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/pruner"
)

func TestResolve(t *testing.T) {
	p := mustNew(t, config())
	for in, want := range map[message.JSON]message.JSON{
		`{"action":"push","args":{"z":1.10, "a":"<"}}`: `{"z":1.10, "a":"<"}`,
		`{"action":"push","args":"{\"a\":1}"}`:         `{"a":1}`,
		`{"action":"push","args":null}`:                `{}`,
		`{"action":"push"}`:                            `{}`,
	} {
		got, err := p.Resolve(message.ToolCall{ID: "1", Name: "git", Arguments: in})
		if err != nil || got != (message.ToolCall{ID: "1", Name: "push", Arguments: want}) {
			t.Errorf("%s: got %+v, %v", in, got, err)
		}
	}
	for in, want := range map[message.JSON]string{
		``:                             `one of ["diff","push"]`,
		`{"action":"pu`:                `needs a JSON object`,
		`{"action":3}`:                 `needs a JSON object`,
		`{"action":"fetch"}`:           `no action "fetch"`,
		`{"action":"push","args":[1]}`: `must be a JSON object`,
		`{"action":"push","to":"x"}`:   `move ["to"] into "args"`,
	} {
		if _, err := p.Resolve(message.ToolCall{Name: "git", Arguments: in}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", in, err, want)
		}
	}
}

func TestLoadTellsTheModelItsChoices(t *testing.T) {
	p := mustNew(t, config())
	for _, in := range []message.JSON{``, `null`, `{}`, `{"toolkit_name":"git"}`, `{"toolkit_name":["db"]}`} {
		if _, _, err := p.Load(message.ToolCall{Name: pruner.LoaderName, Arguments: in}); err == nil || !strings.Contains(err.Error(), `["db","sky"]`) {
			t.Errorf("%s: got %v", in, err)
		}
	}
}

func TestCheck(t *testing.T) {
	p := mustNew(t, config())
	for _, c := range []struct{ name, args, blocked, want string }{
		{"sh", `{}`, "sh", "sh"},
		{"sh", `{"action":"push"}`, "push", ""},
		{"git", `{"action":"push"}`, "push", "push"},
		{"git", `{"action":"push","args":7}`, "push", "push"},
		{"git", `{"action":"diff"}`, "push", ""},
		{"git", `{"action":"diff"}`, "git", "diff"},
		{"git", `{`, "git", "git"},
		{"push", `{}`, "git", "push"},
		{"drop", `{}`, "db", "drop"},
		{"sh", `{}`, "", ""},
		{"load_toolkit", `{"toolkit_name":"db"}`, "db", "db"},
		{"load_toolkit", `{"toolkit_name":"db"}`, "drop", ""},
	} {
		got := ""
		if e, ok := errors.AsType[*pruner.BlockedError](p.Check(message.ToolCall{Name: c.name, Arguments: message.JSON(c.args)}, []string{c.blocked})); ok {
			got = e.Name
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func FuzzCheckAgreesWithResolve(f *testing.F) {
	for _, seed := range []string{
		`{"action":"push","args":{}}`, `{"action":"diff","action":"push"}`, `{"action":"diff","ACTION":"push"}`, `{"action":"\u0070ush","args":"{}"}`,
	} {
		f.Add(seed)
	}
	p := mustNew(f, config())
	f.Fuzz(func(t *testing.T, args string) {
		call := message.ToolCall{Name: "git", Arguments: message.JSON(args)}
		member, err := p.Resolve(call)
		if blocked := p.Check(call, []string{"push"}) != nil; err == nil && blocked != (member.Name == "push") {
			t.Errorf("resolved to %s, blocked: %v", member.Name, blocked)
		}
	})
}

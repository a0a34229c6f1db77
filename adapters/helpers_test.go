package adapters_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/chef"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
)

const (
	chat      = target.OpenAI
	responses = target.OpenAIResponses
	claude    = target.Anthropic
	gemini    = target.Gemini
)

type messages = []message.Message

var formats = []string{chat, responses, claude, gemini}

func provider(tb testing.TB, format, model string) adapters.Provider {
	tb.Helper()
	p, err := adapters.ForFormat(format, model, 0)
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

func decode(tb testing.TB, p adapters.Provider, body string) target.Request {
	tb.Helper()
	req, err := p.Decode([]byte(body))
	if err != nil {
		tb.Fatalf("Decode: %v\n%.2000s", err, body)
	}
	return req
}

func mustEncode(tb testing.TB, p adapters.Provider, req target.Request) target.Encoded {
	tb.Helper()
	out, err := p.Encode(tb.Context(), req)
	if err != nil {
		tb.Fatalf("Encode: %v", err)
	}
	return out
}

func lintErrors(tb testing.TB, p adapters.Provider, body []byte) []adapters.Violation {
	tb.Helper()
	found, err := p.Lint(body)
	if err != nil {
		tb.Fatalf("Lint: %v\n%.2000s", err, body)
	}
	return slices.DeleteFunc(found, func(v adapters.Violation) bool { return v.Warning })
}

// compile encodes a request, and checks that the body passes lint and that
// compiling it again changes nothing.
func compile(tb testing.TB, p adapters.Provider, req target.Request) target.Encoded {
	tb.Helper()
	out := mustEncode(tb, p, req)
	if found := lintErrors(tb, p, out.Body); len(found) > 0 {
		tb.Fatalf("%s body fails lint: %v\n%.3000s", p.Format(), found, out.Body)
	}
	again := mustEncode(tb, p, decode(tb, p, string(out.Body)))
	if diff := jsonDiff(tb, out.Body, again.Body); diff != "" || len(again.Repairs) > 0 {
		tb.Fatalf("%s body changes when compiled again: %v\n%.3000s", p.Format(), again.Repairs, diff)
	}
	return out
}

func jsonDiff(tb testing.TB, a, b []byte) string {
	tb.Helper()
	var values [2]any
	for i, data := range [][]byte{a, b} {
		d := json.NewDecoder(bytes.NewReader(data))
		d.UseNumber()
		if err := d.Decode(&values[i]); err != nil {
			tb.Fatalf("%v\n%.2000s", err, data)
		}
	}
	if reflect.DeepEqual(values[0], values[1]) {
		return ""
	}
	return gocmp.Diff(values[0], values[1])
}

func wantChange(tb testing.TB, changes []target.Change, rule string) {
	tb.Helper()
	if !slices.ContainsFunc(changes, func(c target.Change) bool { return c.Rule == rule && c.Path != "" && c.Detail != "" }) {
		tb.Errorf("no change for %s in %v", rule, changes)
	}
}

// paths maps gjson paths to the JSON wanted there. An empty value wants nothing.
type paths map[string]string

func (want paths) check(tb testing.TB, body []byte) {
	tb.Helper()
	for path, value := range want {
		if got := gjson.GetBytes(body, path).Raw; got != value {
			tb.Errorf("%s is %s, want %s\n%.3000s", path, got, value, body)
		}
	}
}

func wantError(tb testing.TB, err error, text string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		tb.Errorf("got error %v, want one with %q", err, text)
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// stored returns messages after a trip through their JSON form.
func stored(tb testing.TB, msgs messages) (back messages) {
	tb.Helper()
	data, err := json.Marshal(msgs)
	must(tb, err)
	must(tb, json.Unmarshal(data, &back))
	return back
}

func loaded(tb testing.TB, cfg chef.Config, req target.Request) *chef.Chef {
	tb.Helper()
	c, err := chef.New(cfg)
	must(tb, err)
	c.Load(req)
	return c
}

func payload(tb testing.TB, c *chef.Chef, to target.Adapter) chef.Payload {
	tb.Helper()
	p, err := c.Compile(tb.Context(), to)
	must(tb, err)
	return p
}

// call returns an assistant message that calls the tool "count" once for each id.
func call(ids ...string) message.Message {
	m := message.New(message.RoleAssistant)
	for _, id := range ids {
		m = m.Append(message.CallPart(id, "count", `{"bin":"A"}`))
	}
	return m
}

// wrap returns a body that holds the given messages, and any other members.
func wrap(format, list string, members ...string) string {
	head := map[string]string{
		chat:      `"model":"gpt-4.1","messages"`,
		responses: `"model":"gpt-5","input"`,
		claude:    `"model":"claude-sonnet-4-5","max_tokens":2048,"messages"`,
		gemini:    `"contents"`,
	}[format]
	return "{" + strings.Join(append([]string{head + ":[" + list + "]"}, members...), ",") + "}"
}

// hello returns a body of one user message, and any other members.
func hello(format string, members ...string) string {
	if format == gemini {
		return wrap(format, geminiHi, members...)
	}
	return wrap(format, hi, members...)
}

const (
	hi       = `{"role":"user","content":"Hi."}`
	geminiHi = `{"role":"user","parts":[{"text":"Hi."}]}`
)

package adapters_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
	"github.com/contextchef/contextchef/internal/testenv"
)

var formats = []string{target.OpenAI, target.OpenAIResponses, target.Anthropic, target.Gemini}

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
	out, err := p.Encode(context.Background(), req)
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

type recording struct {
	File, Format, Model string
	body                []byte
}

// recorded runs a test on each recorded body in a folder of the shared data.
func recorded(t *testing.T, folder string, want int, test func(*testing.T, recording)) {
	manifest, err := os.ReadFile(testenv.Shared(t, "data", "manifest.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	n := 0
	for line := range bytes.Lines(manifest) {
		var r recording
		if err := json.Unmarshal(line, &r); err != nil {
			t.Fatal(err)
		}
		if !strings.HasPrefix(r.File, folder+"/") {
			continue
		}
		if r.body, err = os.ReadFile(testenv.Shared(t, "data", r.File)); err != nil {
			t.Fatal(err)
		}
		n++
		t.Run(r.File, func(t *testing.T) { test(t, r) })
	}
	if n < want {
		t.Errorf("found %d recordings, want %d", n, want)
	}
}

func TestAcceptedRequestsComeBackEqual(t *testing.T) {
	recorded(t, "requests", 480, func(t *testing.T, r recording) {
		req, format, err := adapters.Decode(r.body)
		if err != nil || format != r.Format {
			t.Fatalf("Decode: format %q, error %v", format, err)
		}
		// The stored form shows that nothing rests on the decoder's cache.
		stored, _ := json.Marshal(req.Messages)
		req.Messages = nil
		if err := json.Unmarshal(stored, &req.Messages); err != nil {
			t.Fatal(err)
		}
		for _, model := range []string{"", r.Model} {
			p := provider(t, format, model)
			out := mustEncode(t, p, req)
			if diff := jsonDiff(t, r.body, out.Body); diff != "" || len(out.Repairs)+len(out.Losses) > 0 {
				t.Errorf("repairs %v, losses %v\n%.2000s", out.Repairs, out.Losses, diff)
			}
			if found := lintErrors(t, p, r.body); len(found) > 0 {
				t.Errorf("lint: %v", found)
			}
		}
	})
}

// convert checks that a recording's text, calls and results reach each other format.
func convert(t *testing.T, r recording, own bool) {
	req := decode(t, provider(t, r.Format, ""), string(r.body))
	for _, format := range formats {
		if format == r.Format && !own {
			continue
		}
		p := provider(t, format, "")
		back := decode(t, p, string(compile(t, p, req).Body))
		want, got := spoken(req.Messages), strings.Join(spoken(back.Messages), "\n")
		for _, text := range want {
			if !strings.Contains(got, text) {
				t.Errorf("%s lacks %.80q", format, text)
			}
		}
		if back.Settings.MaxTokens < req.Settings.MaxTokens || req.Settings.Output.Schema != "" && back.Settings.Output.Schema == "" {
			t.Errorf("%s: settings %+v became %+v", format, req.Settings, back.Settings)
		}
	}
}

func spoken(msgs []message.Message) []string {
	var texts []string
	for _, m := range msgs {
		for _, p := range m.Parts() {
			switch p.Kind() {
			case message.KindText, message.KindToolResult:
				texts = append(texts, strings.TrimSpace(p.Text()))
			case message.KindToolCall:
				texts = append(texts, p.Name())
			}
		}
	}
	return texts
}

func TestAcceptedRequestsConvert(t *testing.T) {
	recorded(t, "requests", 480, func(t *testing.T, r recording) { convert(t, r, false) })
}

func TestTranscriptsCompile(t *testing.T) {
	recorded(t, "transcripts", 16, func(t *testing.T, r recording) {
		r.Format = target.OpenAI
		convert(t, r, true)
		p := provider(t, r.Format, "")
		out := mustEncode(t, p, decode(t, p, string(r.body)))
		if stray := gjson.GetBytes(out.Body, `messages.#(role=="tool")#.name`).Array(); len(stray) > 0 {
			t.Errorf("%d tool messages keep a name", len(stray))
		}
	})
}

func TestRejectedRequests(t *testing.T) {
	structural := map[string]string{
		"thinking-with-modified-history": "responses/reasoning-needs-follower",
		"o1-mini-system-role":            "openai-chat/roles",
	}
	recorded(t, "rejected", 20, func(t *testing.T, r recording) {
		p := provider(t, r.Format, r.Model)
		found := lintErrors(t, p, r.body)
		for name, rule := range structural {
			if !strings.Contains(r.File, name) {
				continue
			}
			if len(found) != 1 || found[0].Rule != rule {
				t.Errorf("lint found %v, want %s", found, rule)
			}
			wantChange(t, compile(t, p, decode(t, p, string(r.body))).Repairs, rule)
		}
	})
}

func wantChange(tb testing.TB, changes []target.Change, rule string) {
	tb.Helper()
	if !slices.ContainsFunc(changes, func(c target.Change) bool { return c.Rule == rule && c.Path != "" && c.Detail != "" }) {
		tb.Errorf("no change for %s in %v", rule, changes)
	}
}

package tokens_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
	"github.com/contextchef/contextchef/chef/tokens"
)

var (
	gpt4o    = target.Profile{Format: target.OpenAI, Model: "gpt-4o"}
	gpt5     = target.Profile{Format: target.OpenAIResponses, Model: "gpt-5.4"}
	sonnet   = target.Profile{Format: target.Anthropic, Model: "claude-sonnet-4-5", Tokenizer: target.Claude}
	opus     = target.Profile{Format: target.Anthropic, Model: "claude-opus-4-8", Tokenizer: target.Claude47}
	gemini   = target.Profile{Format: target.Gemini, Model: "gemini-3-pro", Tokenizer: target.Gemma}
	profiles = []target.Profile{gpt4o, gpt5, sonnet, opus, gemini, {Tokenizer: target.CL100K}, {}}
)

const schema = `{"type":"object","properties":{"bin":{"type":"string","description":"Bin to count"}},"required":["bin"]}`

func TestRepeatsDoNotAllocate(t *testing.T) {
	m := message.Assistant("Counting the bolts in that bin now.", message.CallPart("a", "count", `{"bin":"X1"}`))
	tools := []target.Tool{{Name: "count", Description: "Counts parts.", Schema: schema}}
	settings := target.Settings{Output: target.OutputFormat{Schema: schema}}
	for _, p := range profiles {
		if n := testing.AllocsPerRun(10, func() {
			c := tokens.For(p)
			c.Message(m)
			c.Tools(tools)
			c.Overhead(settings)
			c.Text(schema)
		}); n != 0 {
			t.Errorf("%s: %v allocations", p.Model, n)
		}
	}
}

func TestEachModelKeepsItsOwnCount(t *testing.T) {
	text := strings.Repeat("if (bolts > 12345) {\n\treturn 木ねじ;\n}\n", 20)
	shared := message.User(text)
	for _, p := range profiles {
		c := tokens.For(p)
		if got, want := c.Message(shared), c.Message(message.User(text)); got != want || got <= c.Text(text) {
			t.Errorf("%s: %d for a shared message, %d for a new one, %d for its text", p.Model, got, want, c.Text(text))
		}
	}
	exact, older, newer := tokens.For(gpt4o).Text(text), tokens.For(sonnet).Text(text), tokens.For(opus).Text(text)
	if exact >= older || older >= newer || tokens.For(gemini).Text(text) <= exact {
		t.Errorf("code costs %d, %d and %d, want a rising order and Gemini above the first", exact, older, newer)
	}
}

func TestModelNames(t *testing.T) {
	counter := func(name string) tokens.Counter { return tokens.For(target.Profile{Model: name}) }
	for name, like := range map[string]string{
		"openai/o3-mini": "o3", "ft:gpt-4.1-mini:acme": "gpt-4.1-mini", "solo1": "gpt-4o", "GPT-5": "gpt-5", "": "gpt-4o",
	} {
		if counter(name) != counter(like) {
			t.Errorf("%q is not counted like %q", name, like)
		}
	}
	if counter("gpt-4o") != (tokens.Counter{}) || counter("gpt-5") == counter("gpt-4o") {
		t.Error("want the zero Counter for gpt-4o and another for gpt-5")
	}
}

func TestDeferredTools(t *testing.T) {
	tools := []target.Tool{{Name: "count", Schema: schema}, {Name: "weigh", Schema: schema, Deferred: true}}
	for _, p := range profiles {
		all, one := tokens.For(p).Tools(tools), tokens.For(p).Tools(tools[:1])
		p.DeferredTools = true
		if got := tokens.For(p).Tools(tools); got != one || all <= one || tokens.For(p).Tools(nil) != 0 {
			t.Errorf("%s: %d with deferral, %d without, %d for the first tool", p.Model, got, all, one)
		}
	}
}

func TestSchemas(t *testing.T) {
	long := strings.Repeat("bolt nut washer ", 100)
	described := `{"type":"string","description":"` + long + `"}`
	for _, p := range profiles {
		cost := func(s string) int { return tokens.For(p).Tools([]target.Tool{{Name: "f", Schema: message.JSON(s)}}) }
		if plain, indented := cost(schema), cost(strings.ReplaceAll(schema, ",", ",\r\n    ")); plain != indented {
			t.Errorf("%s: indentation changes %d to %d", p.Model, plain, indented)
		}
		for _, s := range []string{
			`{"properties":{"a":{"items":{"properties":{"b":%s}}}}}`,
			`{"properties":{"a":{"anyOf":[%s,{"type":"null"}]}}}`,
			`{"anyOf":[{"properties":{"a":%s}}]}`,
			`{"$defs":{"N":{"properties":{"b":%s,"next":{"$ref":"#/$defs/N"}}}},"properties":{"a":{"$ref":"#/$defs/N"}}}`,
		} {
			if got := cost(fmt.Sprintf(s, described)) - cost(""); got < 300 || got > 800 {
				t.Errorf("%s: 300 words inside %s cost %d", p.Model, s, got)
			}
		}
	}
}

func TestSealedContent(t *testing.T) {
	sealed := strings.Repeat("gAAAAABp9x/Qz7+K", 500)
	origin := message.Origin{Format: target.OpenAIResponses, Fields: message.JSON(`{"encrypted_content":"` + sealed + `"}`)}
	c := tokens.For(gpt5)
	for _, p := range []message.Part{
		message.ReasoningPart("", origin), message.CompactionPart("", origin), message.OpaquePart("item", origin),
	} {
		if got := c.Part(p); got == 0 || got > c.Text(sealed)/3 {
			t.Errorf("%s costs %d, and its blob as text %d", p.Kind(), got, c.Text(sealed))
		}
		if got := tokens.For(sonnet).Part(p); got != 0 {
			t.Errorf("%s costs %d in a format that drops it", p.Kind(), got)
		}
	}
	text := strings.Repeat("A \"search\" result.\n", 50)
	origin.Fields = message.JSON(fmt.Sprintf(`{"results":[{"text":%q}]}`, text))
	if got, want := c.Part(message.OpaquePart("item", origin)), c.Text(text); got < want || got > want+10 {
		t.Errorf("opaque text costs %d, want about %d", got, want)
	}
}

func TestSpecialTokensAreOrdinaryText(t *testing.T) {
	for _, p := range profiles {
		for _, text := range []string{"<|endoftext|>", "<|endofprompt|>", "<|im_start|>", "<start_of_turn>"} {
			if got := tokens.For(p).Text(text); got < 4 {
				t.Errorf("%s: %s costs %d", p.Model, text, got)
			}
		}
	}
}

func TestHiddenPrompts(t *testing.T) {
	thinking := target.Settings{Origin: message.Origin{Format: target.Anthropic, Fields: `{"thinking":{"type":"enabled"}}`}}
	for _, p := range profiles {
		c := tokens.For(p)
		if extra := c.Overhead(thinking) - c.Overhead(target.Settings{}); (extra > 0) != (p.Format == target.Anthropic) {
			t.Errorf("%s: Anthropic's thinking parameter costs %d", p.Model, extra)
		}
	}
	reference := message.Origin{Format: target.Anthropic, Fields: `{"type":"tool_reference","tool_name":"weigh"}`}
	if got := tokens.For(sonnet).Part(message.OpaquePart("tool_reference", reference)); got < 100 {
		t.Errorf("a reference that loads a deferred tool costs %d", got)
	}
}

// FuzzAnyContent puts the same bytes in every place that takes the caller's.
func FuzzAnyContent(f *testing.F) {
	for _, seed := range []string{
		"", "\xff\xfe<|endoftext|>", `{"a":"\`, `"`, `{"$ref":"#"}`, `{"properties":[1]}`, schema,
		strings.Repeat(`{"items":`, 2000), "JVBERi0xLjcK", "iVBORw0KGgo=", "data:;base64,",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		for _, p := range profiles {
			c, raw := tokens.For(p), message.JSON(s)
			m := message.Assistant(s, message.CallPart(s, s, raw),
				message.ResultPart(s, message.MediaPart(message.Media{Base64: s, URL: s})),
				message.OpaquePart(s, message.Origin{Format: p.Format, Fields: raw}))
			rest := c.Tools([]target.Tool{{Name: "f", Schema: raw}}) + c.Overhead(target.Settings{Output: target.OutputFormat{Schema: raw}})
			if text := c.Text(s); (text == 0) != (s == "") || c.Message(m) <= text || rest <= 0 {
				t.Errorf("%s: text %d, message %d, the rest %d", p.Model, text, c.Message(m), rest)
			}
		}
	})
}

func BenchmarkRepeat(b *testing.B) {
	c, text := tokens.For(sonnet), strings.Repeat("Count the parts in one bin. ", 36)
	m := message.User(text)
	var tools []target.Tool
	for i := range 20 {
		tools = append(tools, target.Tool{Name: fmt.Sprint("tool", i), Description: text, Schema: schema})
	}
	for name, count := range map[string]func() int{
		"same-message": func() int { return c.Message(m) },
		"same-text":    func() int { return c.Text(text) },
		"20-tools":     func() int { return c.Tools(tools) },
	} {
		count()
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				count()
			}
		})
	}
}

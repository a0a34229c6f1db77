package adapters_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/internal/limits"
)

func TestDecodeNamesThePlaceOfAFault(t *testing.T) {
	for body, want := range map[string]string{
		"":                                        "the input is empty",
		"{\n  \"messages\": [\n  {\"é\" 1}]}":     "line 3, column 8",
		`{"messages":[]} {}`:                      "line 1, column 17",
		`"Hi."`:                                   "found a string",
		`{"choices":[]}`:                          `it has no "messages", "input" or "contents"`,
		`{"messages":{}}`:                         "messages: want an array, found an object",
		`[1]`:                                     "[0]: want an object, found a number",
		wrap(chat, hi+`,{"content":"x"}`):         "messages[1].role: want",
		hello(chat, `"tools":[{"function":{}}]`):  "tools[0].function.name: want a string, found nothing",
		wrap(chat, `{"role":"bot"}`):              `found "bot"`,
		hello(chat, `"max_tokens":"9"`):           "max_tokens: want a number, found a string",
		hello(chat, `"tools":[{}]`):               "tools[0].function: want an object, found nothing",
		wrap(claude, says("user", `{}`)):          "messages[0].content[0].type: want a string",
		wrap(gemini, turn("user", "null")):        "contents[0].parts[0]: want an object, found null",
		wrap(responses, hi+`,{"role":1}`):         "input[1].role: want",
		wrap(chat, `{"role":"user","content":1}`): "messages[0].content: want a string or an array",
	} {
		_, _, err := adapters.Decode([]byte(body))
		wantError(t, err, want)
	}
}

func TestKnownMessagesDoNotHideMalformedJSON(t *testing.T) {
	for _, format := range []string{chat, responses} {
		p := provider(t, format, "")
		body := wrap(format, list(hi, reply, reply, hi), `"seed":1`)
		decode(t, p, body)
		for i := range len(body) {
			for _, broken := range []string{body[:i], body[:i] + body[i+1:], body[:i] + "," + body[i:], body[:i] + "1" + body[i:], body[:i] + "]" + body[i:]} {
				if _, err := p.Decode([]byte(broken)); !json.Valid([]byte(broken)) && err == nil {
					t.Errorf("%s decodes", broken)
				}
			}
		}
	}
	if got := decode(t, adapters.OpenAI{}, hello(chat, `"messages":[`+reply+`]`)).Messages; len(got) != 1 || got[0].Text() != "Hello." {
		t.Errorf("of a repeated key, got %v", got)
	}
}

func TestDetect(t *testing.T) {
	for body, want := range map[string]string{
		"[" + hi + "]":                                     chat,
		"[" + geminiHi + "]":                               gemini,
		"[" + itemCall("a") + "]":                          responses,
		"[" + says("assistant", toolUse) + "]":             claude,
		hello(claude):                                      claude,
		hello(claude, `"stream_options":{}`):               chat,
		wrap(claude, says("system", text)):                 chat,
		wrap(claude, says("system", text), `"system":"x"`): claude,
		hello(chat, `"max_tokens":9`):                      chat,
		`{"previous_response_id":"r"}`:                     responses,
	} {
		if got, err := adapters.Detect([]byte(body)); got != want {
			t.Errorf("%s: got %q, %v; want %s", body, got, err, want)
		}
	}
}

func TestDecodeReadsFilesAsEditorsSaveThem(t *testing.T) {
	body := "\r\n[\r\n\t{\"role\": \"user\",\r\n \"content\": \"café 🔩\"}\r\n]\r\n\r\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(body)
	must(t, err)
	for _, saved := range []string{body, "\uFEFF" + body, wide} {
		if got := decode(t, adapters.OpenAI{}, saved).Messages[0].Text(); got != "café 🔩" {
			t.Errorf("got %q", got)
		}
	}
}

func TestDecodeDoesNotKeepTheCallersBytes(t *testing.T) {
	body := []byte(wrap(chat, `{"role":"user","content":"Kept apart."}`))
	req, _, err := adapters.Decode(body)
	must(t, err)
	clear(body)
	if req.Messages[0].Text() != "Kept apart." || req.Settings.Model != "gpt-4.1" {
		t.Errorf("got %+v", req)
	}
}

func nested(depth int) string {
	return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth)
}

func TestLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("the inputs are large")
	}
	p := adapters.Anthropic{}
	for name, body := range map[string][]byte{
		"size":     make([]byte, limits.Bytes+1),
		"depth":    []byte(hello(claude, `"a":`+nested(limits.Depth))),
		"brackets": []byte(strings.Repeat("[", 1<<20)),
		"messages": []byte(wrap(claude, strings.Repeat(hi+",", limits.Messages)+hi)),
	} {
		if _, err := p.Decode(body); !errors.Is(err, limits.ErrExceeded) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := p.Encode(t.Context(), request(make(messages, limits.Messages+1)...)); !errors.Is(err, limits.ErrExceeded) {
		t.Errorf("Encode gives %v", err)
	}
	wantViolation(t, adapters.OpenAIResponses{}, `{"input":[{"role":"user","content":"`+strings.Repeat("a", 10<<20+1)+`"}]}`, "responses/field-sizes", "input[0].content", false)
	compile(t, p, decode(t, p, hello(claude, `"a":`+nested(limits.Depth-1))))
	// Arguments that would take the body past the limit go as text.
	compile(t, p, request(ask, message.Assistant("", message.CallPart("a", "count", message.JSON(nested(limits.Depth))))))
}

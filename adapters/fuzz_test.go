package adapters_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/internal/limits"
)

func FuzzOpenAI(f *testing.F)          { fuzzRequests(f, chat) }
func FuzzOpenAIResponses(f *testing.F) { fuzzRequests(f, responses) }
func FuzzAnthropic(f *testing.F)       { fuzzRequests(f, claude) }
func FuzzGemini(f *testing.F)          { fuzzRequests(f, gemini) }

func fuzzRequests(f *testing.F, format string) {
	for _, s := range samples {
		if s.format == format {
			f.Add([]byte(s.body))
		}
	}
	for _, s := range faults {
		if s.format == format {
			f.Add([]byte(s.body))
		}
	}
	f.Fuzz(func(t *testing.T, body []byte) { survive(t, format, body) })
}

// unmended lists the rules about a request's own parameters and size, which are
// the caller's to put right.
var unmended = []string{"responses/state-exclusive", "openai/temperature-range", "anthropic/compact-on-demand"}

// survive checks that whatever decodes gives every format a body that passes lint.
func survive(t *testing.T, format string, body []byte) {
	_ = adapters.Continues(body, []byte(hello(format)))
	_, _ = adapters.Detect(body)
	from := provider(t, format, "")
	req, err := from.Decode(body)
	if err != nil {
		return
	}
	if body[0] < utf8.RuneSelf && !json.Valid(body) {
		t.Fatalf("malformed JSON decodes: %s", body)
	}
	lintErrors(t, from, body)
	for _, format := range formats {
		to := provider(t, format, "")
		out, err := to.Encode(t.Context(), req)
		if errors.Is(err, limits.ErrExceeded) {
			continue
		}
		if err != nil || !json.Valid(out.Body) || !utf8.Valid(out.Body) {
			t.Fatalf("%s gives %s, %v\nfor %s", format, out.Body, err, body)
		}
		found, err := to.Lint(out.Body)
		found = slices.DeleteFunc(found, func(v adapters.Violation) bool { return v.Warning || slices.Contains(unmended, v.Rule) })
		if err != nil || len(found) > 0 {
			t.Fatalf("%s: %v %v\nin %s\nfor %s", format, err, found, out.Body, body)
		}
	}
}

func FuzzReplies(f *testing.F) {
	for _, r := range replies {
		f.Add([]byte(r.whole))
		f.Add([]byte(sse(r.events...)))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, format := range formats {
			p := provider(t, format, "")
			p.ParseOverflow(400, body)
			if r, err := p.DecodeStream(bytes.NewReader(body)); err == nil {
				if out, err := p.Encode(t.Context(), request(ask, r.Message)); err != nil || !json.Valid(out.Body) {
					t.Fatalf("%s gives %s, %v", format, out.Body, err)
				}
			}
		}
	})
}

package transport_test

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/contextchef/contextchef/chef"
	"github.com/contextchef/contextchef/chef/janitor"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/internal/fakeapi"
	"github.com/contextchef/contextchef/middleware"
	"github.com/contextchef/contextchef/middleware/transport"
)

func TestTooLongIsCompactedAndRetried(t *testing.T) {
	eachEndpoint(t, func(t *testing.T, e endpoint) {
		for _, size := range []int{0, 200_000} {
			texts := talk("bin", 43)
			s := fakeapi.New(t, func(_ int, r fakeapi.Request) fakeapi.Answer {
				if len(r.Body) > len(e.body(texts...))/2 {
					return fakeapi.Answer{Status: http.StatusBadRequest, Text: e.tooLong}
				}
				return fakeapi.Answer{}
			})
			tr := newTransport(t, transport.Config{Configure: configure(chef.Config{Janitor: janitor.Config{ContextWindow: size}})})
			ctx := transport.WithSession(t.Context(), "s")
			if body := e.post(ctx, t, tr, s, texts[:41]...); len(s.Seen()) != 2 || !strings.Contains(body, "bin 40:") {
				t.Errorf("%d requests, the last %s", len(s.Seen()), body)
			}
			if e.post(ctx, t, tr, s, texts...); len(s.Seen()) != 3 {
				t.Errorf("window %d: the next turn forgot the cut", size)
			}
		}
	})
}

func TestTheProvidersRefusalComesBack(t *testing.T) {
	for _, tc := range []struct {
		name, refusal   string
		texts, requests int
	}{
		{"too long twice", longAnthropic, 41, 2},
		{"nothing to cut", longAnthropic, 1, 1},
		{"another error", `{"type":"error","error":{"type":"invalid_request_error","message":"no such model"}}`, 41, 1},
	} {
		s := fakeapi.New(t, func(int, fakeapi.Request) fakeapi.Answer {
			return fakeapi.Answer{Status: http.StatusBadRequest, Text: tc.refusal}
		})
		tr := newTransport(t, transport.Config{Logger: slog.New(slog.DiscardHandler)})
		status, reply := send(t, tr, newRequest(t.Context(), t, s.URL+anthropic.path, anthropic.body(talk("bin", tc.texts)...)))
		if status != http.StatusBadRequest || reply != tc.refusal || len(s.Seen()) != tc.requests {
			t.Errorf("%s: %d requests, status %d: %s", tc.name, len(s.Seen()), status, reply)
		}
	}
}

func asksForSummary(r fakeapi.Request) bool {
	return strings.Contains(r.Body, "about to leave your context")
}

func summarising(_ int, r fakeapi.Request) fakeapi.Answer {
	if asksForSummary(r) {
		return fakeapi.Answer{Text: "<summary>All about " + regexp.MustCompile(`bin|shelf`).FindString(r.Body) + "s.</summary>"}
	}
	return fakeapi.Answer{}
}

func TestSummarizeThroughTheSameEndpoint(t *testing.T) {
	eachEndpoint(t, func(t *testing.T, e endpoint) {
		s := fakeapi.New(t, summarising)
		tr := newTransport(t, transport.Config{
			Configure: window(janitor.Summarize(transport.Summarize)),
			Prepare: func(r transport.Request, c *chef.Chef) error {
				middleware.NewRedactor(regexp.MustCompile(`Mind`)).Install(c)
				return oddTool(r, c)
			},
		})
		texts := talk("bin", 31)
		first, second := e.post(t.Context(), t, tr, s, texts[:29]...), e.post(t.Context(), t, tr, s, texts...)
		seen := s.Seen()
		if len(seen) != 3 || !strings.Contains(first, "All about bins.") || !strings.Contains(second, "All about bins.") {
			t.Fatalf("%d requests; the last is %s", len(seen), second)
		}
		ask := seen[0]
		if ask.URL != e.path || ask.Header.Get("Authorization") != "Bearer "+dummyKey ||
			!strings.Contains(ask.Body, "[REDACTED] the shop.") || sentName(ask.Body) != sentName(first) {
			t.Errorf("the summary was asked for with %+v", ask)
		}
		if other := e.post(t.Context(), t, tr, s, talk("shelf", 29)...); strings.Contains(other, "bins") {
			t.Errorf("another conversation got the summary: %s", other)
		}
	})
}

func TestSummarizeRepeatsThePrefix(t *testing.T) {
	s, texts := fakeapi.New(t, summarising), talk("bin", 29)
	tr := newTransport(t, transport.Config{Configure: window(janitor.Summarize(transport.Summarize)), Prepare: oddTool})
	before := chat.post(t.Context(), t, tr, s, texts[:21]...)
	chat.post(t.Context(), t, tr, s, texts...)
	if prefix, _, _ := strings.Cut(before, "bin 16:"); !strings.HasPrefix(s.Seen()[1].Body, prefix) || !asksForSummary(s.Seen()[1]) {
		t.Errorf("got %s", s.Seen()[1].Body)
	}
}

func TestSummarizeForbidsToolsOnceTheModelCallsOne(t *testing.T) {
	s := fakeapi.New(t, func(n int, r fakeapi.Request) fakeapi.Answer {
		if n == 0 {
			return fakeapi.Answer{Call: sentName(r.Body)}
		}
		return summarising(n, r)
	})
	tr := newTransport(t, transport.Config{Configure: window(janitor.Summarize(transport.Summarize)), Prepare: oddTool})
	if body := chat.post(t.Context(), t, tr, s, talk("bin", 29)...); !strings.Contains(body, "All about") || !strings.Contains(s.Seen()[1].Body, `"tool_choice":"none"`) {
		t.Errorf("got %s", body)
	}
}

func TestAFailedSummaryLogsNoCredential(t *testing.T) {
	s := fakeapi.New(t, func(_ int, r fakeapi.Request) fakeapi.Answer {
		if asksForSummary(r) {
			return fakeapi.Answer{Status: http.StatusUnauthorized, Text: "wrong key " + dummyKey}
		}
		return fakeapi.Answer{}
	})
	var log bytes.Buffer
	tr := newTransport(t, transport.Config{Configure: window(janitor.Summarize(transport.Summarize)), Logger: slog.New(slog.NewTextHandler(&log, nil))})
	chat.post(t.Context(), t, tr, s, talk("bin", 29)...)
	if got := log.String(); !strings.Contains(got, "401") || strings.Contains(got, dummyKey) {
		t.Errorf("logged %s", got)
	}
	if _, err := transport.Summarize(t.Context(), nil); err == nil {
		t.Error("want an error outside a transport")
	}
}

func TestASummariserMayUseTheSameClient(t *testing.T) {
	s := fakeapi.New(t, nil)
	var tr *transport.Transport
	own := " " + chat.body(talk("shelf", 41)...)
	tr = newTransport(t, transport.Config{Configure: window(janitor.Summarize(func(ctx context.Context, _ []message.Message) (string, error) {
		send(t, tr, newRequest(ctx, t, s.URL+chat.path, own))
		return "All about bins.", nil
	}))})
	if chat.post(transport.WithSession(t.Context(), "s"), t, tr, s, talk("bin", 29)...); len(s.Seen()) != 2 || s.Seen()[0].Body != own {
		t.Errorf("%d requests", len(s.Seen()))
	}
}

func TestABackgroundSummaryDoesNotDelayTheReply(t *testing.T) {
	replied := make(chan struct{})
	s := fakeapi.New(t, func(n int, r fakeapi.Request) fakeapi.Answer {
		if asksForSummary(r) {
			<-replied
		}
		return summarising(n, r)
	})
	tr := newTransport(t, transport.Config{Configure: window(janitor.Background(janitor.Summarize(transport.Summarize)))})
	texts := talk("bin", 29)
	ctx, cancel := context.WithCancel(transport.WithSession(t.Context(), "s"))
	chat.post(ctx, t, tr, s, texts[:23]...)
	cancel()
	close(replied)
	if tr.Close(); len(s.Seen()) != 2 {
		t.Fatalf("%d requests, want the turn and its summary", len(s.Seen()))
	}
	if body := chat.post(transport.WithSession(t.Context(), "s"), t, tr, s, texts...); !strings.Contains(body, "All about") || len(s.Seen()) != 3 {
		t.Errorf("%d requests; the last is %s", len(s.Seen()), body)
	}
}

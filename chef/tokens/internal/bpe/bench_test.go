package bpe_test

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/contextchef/contextchef/internal/testenv"
)

// conversation returns the texts of a recorded coding session, about 400 KB.
func conversation(tb testing.TB) (texts []string) {
	data, err := os.ReadFile(testenv.Shared(tb, "data", "transcripts", "pi-large-session.json"))
	if err != nil {
		tb.Fatal(err)
	}
	for _, text := range gjson.GetBytes(data, "[messages.#.content,messages.#.tool_calls.#.function.arguments].@flatten:{\"deep\":true}").Array() {
		texts = append(texts, text.Str)
	}
	return texts
}

// BenchmarkCount times tiktoken-go and Count by turns on the same texts, and
// reports how many times faster Count is.
func BenchmarkCount(b *testing.B) {
	r := rand.New(rand.NewPCG(4, 4))
	var words, han []string
	for range 5000 {
		words = append(words, runes(r, 'a', 'z', 3+r.IntN(7)))
		han = append(han, runes(r, '一', '龥', 3+r.IntN(12)))
	}
	session := conversation(b)
	for _, e := range encodings() {
		for _, c := range []struct {
			name   string
			texts  []string
			forget func()
		}{
			{"cold", session, e.Forget},
			{"words-seen", session, e.ForgetTexts},
			{"texts-seen", session, func() {}},
			{"cold-random-words", []string{strings.Join(words, " ")}, e.Forget},
			{"cold-random-han", []string{strings.Join(han, "。")}, e.Forget},
		} {
			b.Run(e.name+"/"+c.name, func(b *testing.B) {
				oracle := func(s string) int { return len(e.oracle.EncodeOrdinary(s)) }
				timed(c.texts, e.Count)
				var ours, theirs time.Duration
				for b.Loop() {
					want, base := timed(c.texts, oracle)
					c.forget()
					got, took := timed(c.texts, e.Count)
					if got != want {
						b.Fatalf("%d tokens, tiktoken-go has %d", got, want)
					}
					ours, theirs = ours+took, theirs+base
				}
				b.ReportMetric(float64(ours)/float64(b.N), "ns/op")
				b.ReportMetric(float64(theirs)/float64(ours), "x-tiktoken")
			})
		}
	}
}

func timed(texts []string, count func(string) int) (total int, took time.Duration) {
	start := time.Now()
	for _, text := range texts {
		total += count(text)
	}
	return total, time.Since(start)
}

// BenchmarkRun reports the time for an unbroken run of 100 KB, and how many
// times longer 1 MB takes: 10 is linear.
func BenchmarkRun(b *testing.B) {
	e := encodings()[0]
	for name, text := range map[string]string{
		"letter": strings.Repeat("a", 1e6),
		"spaces": strings.Repeat(" ", 1e6),
		"digits": strings.Repeat("7", 1e6),
		"han":    runes(rand.New(rand.NewPCG(5, 5)), '一', '龥', 333_334),
	} {
		b.Run(name, func(b *testing.B) {
			var short, long time.Duration
			for b.Loop() {
				e.Forget()
				_, a := timed([]string{text[:len(text)/30*3]}, e.Count)
				_, z := timed([]string{text}, e.Count)
				short, long = short+a, long+z
			}
			b.ReportMetric(float64(short)/float64(b.N), "ns/op")
			b.ReportMetric(float64(long)/float64(short), "x-for-10x-input")
		})
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, e := range encodings() {
		b.Run(e.name, func(b *testing.B) {
			for b.Loop() {
				e.Reload()
			}
		})
	}
}

package tokens_test

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/chef/tokens"
	"github.com/contextchef/contextchef/internal/testenv"
)

func shared(t *testing.T, elem ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(testenv.Shared(t, elem...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// estimate counts a request body as a request to model in format.
func estimate(t *testing.T, body []byte, format, model string) int {
	t.Helper()
	request, _, err := adapters.Decode(body)
	if err != nil {
		t.Fatal(err)
	}
	adapter, err := adapters.ForFormat(format, model, 0)
	if err != nil {
		t.Fatal(err)
	}
	c := tokens.For(adapter.Profile(request.Settings))
	total := c.Overhead(request.Settings) + c.Tools(request.Tools)
	for _, m := range request.Messages {
		total += c.Message(m)
	}
	return total
}

// TestAccuracy compares counts with the usage that providers reported. With -v
// it prints the figures of docs/tokens.md.
func TestAccuracy(t *testing.T) {
	group := map[string]string{}
	gjson.ForEachLine(string(shared(t, "data", "manifest.jsonl")), func(row gjson.Result) bool {
		kind := "text"
		for _, feature := range row.Get("features").Array() {
			if slices.Contains([]string{"server_tools", "server_state", "compaction"}, feature.Str) {
				return true // The provider added content that the body does not hold.
			}
			if feature.Str == "media" {
				kind = "media"
			}
		}
		group[row.Get("file").Str] = kind
		return true
	})
	errors := map[string][]float64{}
	gjson.ForEachLine(string(shared(t, "data", "usage.jsonl")), func(row gjson.Result) bool {
		file, format, want := row.Get("file").Str, row.Get("format").Str, row.Get("prompt_tokens").Float()
		if kind := group[file]; kind != "" {
			got := estimate(t, shared(t, "data", file), format, row.Get("model").Str)
			errors[format+"/"+kind] = append(errors[format+"/"+kind], 100*(float64(got)-want)/want)
			t.Log("ROW", kind, format, row.Get("model").Str, want, got-int(want), file[len(file)-45:]) //DEBUG
		}
		return true
	})
	for _, c := range []struct {
		name  string
		limit float64
	}{
		{"openai/text", 2}, {"openai-responses/text", 2}, {"anthropic/text", 10}, {"gemini/text", 10},
		{"openai/media", 100}, {"openai-responses/media", 100}, {"anthropic/media", 100}, {"gemini/media", 100},
	} {
		signed := errors[c.name]
		if len(signed) == 0 {
			t.Fatalf("%s: no rows", c.name)
		}
		var sizes []float64
		for _, e := range signed {
			sizes = append(sizes, math.Abs(e))
		}
		slices.Sort(sizes)
		median := sizes[len(sizes)/2]
		t.Logf("%-22s %3d rows, median error %.1f%%, 90th percentile %.1f%%, lowest %+.1f%%, highest %+.1f%%",
			c.name, len(sizes), median, sizes[len(sizes)*9/10], slices.Min(signed), slices.Max(signed))
		if median > c.limit {
			t.Errorf("%s: the median error is above %v%%", c.name, c.limit)
		}
	}
}

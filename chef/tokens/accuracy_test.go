package tokens_test

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/chef/target"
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

// estimate counts a request body in the given format.
func estimate(t *testing.T, body []byte, format, model string) int {
	t.Helper()
	adapter, err := adapters.ForFormat(format, model, 0)
	if err != nil {
		t.Fatal(err)
	}
	request, err := adapter.Decode(body)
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

// recording is a request with the prompt size that its provider reported.
type recording struct {
	file, format, model string
	media               bool
	reported            int
}

// recordings leaves out the requests to which the provider added content that
// the body does not hold.
func recordings(t *testing.T) (all []recording) {
	features := map[string][]string{}
	gjson.ForEachLine(string(shared(t, "data", "manifest.jsonl")), func(row gjson.Result) bool {
		file := row.Get("file").Str
		for _, f := range row.Get("features").Array() {
			features[file] = append(features[file], f.Str)
		}
		return true
	})
	gjson.ForEachLine(string(shared(t, "data", "usage.jsonl")), func(row gjson.Result) bool {
		file := row.Get("file").Str
		has := func(feature string) bool { return slices.Contains(features[file], feature) }
		if !has("server_tools") && !has("server_state") && !has("compaction") {
			all = append(all, recording{file, row.Get("format").Str, row.Get("model").Str, has("media"), int(row.Get("prompt_tokens").Int())})
		}
		return true
	})
	return all
}

// TestAccuracy compares counts with the usage that providers reported. With -v
// it prints the figures of docs/tokens.md.
func TestAccuracy(t *testing.T) {
	if testing.Short() {
		t.Skip("reads some 350 recorded requests")
	}
	all := recordings(t)
	for _, c := range []struct {
		format string
		media  bool
		// The limits, in percent, of the median error and of the worst undercount.
		median, under float64
	}{
		{target.OpenAI, false, 2, 100},
		{target.OpenAIResponses, false, 2, 100},
		{target.Anthropic, false, 10, 100},
		{target.Gemini, false, 10, 100},
		{target.OpenAI, true, 100, 100},
		{target.OpenAIResponses, true, 100, 100},
		{target.Anthropic, true, 100, 100},
		{target.Gemini, true, 100, 100},
	} {
		var (
			sizes       []float64
			under, over float64
			worst       recording
			missing     int
		)
		for _, r := range all {
			if r.format != c.format || r.media != c.media {
				continue
			}
			diff := estimate(t, shared(t, "data", r.file), r.format, r.model) - r.reported
			percent := 100 * float64(diff) / float64(r.reported)
			if -percent > under {
				under, worst = -percent, r
			}
			sizes, over, missing = append(sizes, math.Abs(percent)), max(over, percent), max(missing, -diff)
		}
		n := len(sizes)
		if n == 0 {
			t.Fatalf("%s, media %t: no recordings", c.format, c.media)
		}
		slices.Sort(sizes)
		median := (sizes[(n-1)/2] + sizes[n/2]) / 2
		t.Logf("%-16s media %-5t %3d rows: median %.1f%%, 90th percentile %.1f%%, worst undercount %.1f%% (of %d), most tokens missed %d, worst overcount %.1f%%",
			c.format, c.media, n, median, sizes[n*9/10], under, worst.reported, missing, over)
		if median > c.median {
			t.Errorf("%s, media %t: the median error is above %v%%", c.format, c.media, c.median)
		}
		if under > c.under {
			t.Errorf("%s is counted more than %v%% low", worst.file, c.under)
		}
	}
}

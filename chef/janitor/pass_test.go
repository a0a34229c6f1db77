package janitor_test

import (
	"context"
	"testing"

	"github.com/contextchef/contextchef/chef/janitor"
)

func TestWhatOnBeforeCompressRemovesIsArchived(t *testing.T) {
	h := chat(12)
	for removed, cuts := range map[int]int{20: 1, 2: 2} {
		r := newRig(t, janitor.Config{Archive: true, OnBeforeCompress: func(_ context.Context, h history, _ janitor.Budget) (history, error) {
			return h[removed:], nil
		}})
		out := r.on(h)
		if out.State.Window.Cuts != cuts || out.Result.Compressed != (cuts == 2) {
			t.Errorf("without %d messages: %+v, %+v", removed, out.State, out.Result)
		}
		// A later archive holds the note that cites the one before.
		found := text(out.History)
		for range cuts {
			found = r.cited(found)
		}
		wantIn(t, found, h[0].Text(), h[removed-1].Text())
	}
}

func TestKeepSteps(t *testing.T) {
	gist := janitor.Summarize(new(model).summarize)
	for name, s := range map[string]janitor.Strategy{"trim": janitor.Trim(), "summarize": gist, "background": janitor.Background(gist)} {
		// Thirteen steps are all that the trigger holds.
		for asked, want := range map[int]int{8: 8, 9: 9, 100: 13} {
			r, h := newRig(t, janitor.Config{Strategy: s, KeepSteps: asked}), chat(9)
			near := r.on(chat(6))
			out := r.run(janitor.Input{History: h, State: near.State})
			r.Wait()
			if n := len(out.History); !out.Result.Compressed || out.Result.Details.Rescued || n < want || !same(out.History[n-want:], h[len(h)-want:]) {
				t.Errorf("%s, %d steps: %d messages stay, %+v", name, asked, n, out.Result)
			}
		}
	}
	if _, err := janitor.New(janitor.Config{KeepSteps: -1}, janitor.Host{}); err == nil {
		t.Error("a negative KeepSteps was taken")
	}
}

package tally_test

import (
	"strconv"
	"testing"

	"github.com/contextchef/contextchef/chef/tokens/internal/tally"
)

func TestAFullTableForgetsButIsNeverWrong(t *testing.T) {
	if testing.Short() {
		t.Skip("overfills a table")
	}
	const n = 300_000
	table := new(tally.Table)
	key := func(i int) uint64 {
		s := strconv.Itoa(i)
		return tally.Piece(s+" and what follows", 0, len(s))
	}
	for i := 1; i <= n; i++ {
		if got := table.Get(key(i)); got != 0 {
			t.Fatalf("new key %d has count %d", i, got)
		}
		table.Put(key(i), i)
	}
	kept := 0
	for i := 1; i <= n; i++ {
		if got := table.Get(key(i)); got == i {
			kept++
		} else if got != 0 {
			t.Fatalf("key %d has count %d", i, got)
		}
	}
	if kept < 100_000 || kept > 1<<17 {
		t.Errorf("%d counts are kept", kept)
	}
}

func TestAHugeCountIsNotKept(t *testing.T) {
	table := new(tally.Table)
	table.Put(tally.Key("a"), 1<<20+1)
	if got := table.Get(tally.Key("a")); got != 0 {
		t.Errorf("got %d", got)
	}
}

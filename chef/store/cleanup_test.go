package store_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/contextchef/contextchef/chef/store"
)

func TestCleanupLimits(t *testing.T) {
	for name, c := range map[string]struct {
		limits             store.Limits
		top, scoped, notes string
		entries            int
	}{
		"none":       {store.Limits{}, "new old", "middle", "plan", 0},
		"age":        {store.Limits{MaxAge: 150 * time.Minute}, "new", "middle", "plan", 1},
		"count":      {store.Limits{MaxEntries: 1}, "new", "", "plan", 2},
		"bytes":      {store.Limits{MaxBytes: 20}, "new", "middle", "plan", 1},
		"namespaces": {store.Limits{MaxAge: time.Minute, Namespaces: []string{"notes", "notes"}}, "new old", "middle", "", 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				st, data := store.NewMemory(), strings.Repeat("x", 10)
				conv := store.Scope(store.Scope(st, "user"), "conv")
				put(t, conv, "notes", "plan", data)
				put(t, conv, "session", "record", data)
				put(t, st, "offload", "old", data)
				time.Sleep(time.Hour)
				put(t, conv, "archive", "middle", data)
				time.Sleep(time.Hour)
				put(t, st, "offload", "new", data)
				time.Sleep(time.Hour)

				got, err := store.Cleanup(t.Context(), st, c.limits)
				if err != nil || got.Entries != c.entries || got.Bytes != int64(10*c.entries) {
					t.Errorf("Cleanup = %+v, %v", got, err)
				}
				wantPaths(t, st, "offload", c.top)
				wantPaths(t, conv, "archive", c.scoped)
				wantPaths(t, conv, "notes", c.notes)
				wantPaths(t, conv, "session", "record")
			})
		})
	}
}

// wakes rewrites a session's record just before the first delete.
type wakes struct {
	store.Store
	wake func()
}

func (w *wakes) Delete(ctx context.Context, uri store.URI, expect store.Version) error {
	w.wake()
	w.wake = func() {}
	return w.Store.Delete(ctx, uri, expect)
}

func TestCleanupEndsOnlyIdleSessions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		st := store.NewMemory()
		for _, name := range []string{"", "a-waking", "idle", "live"} {
			for _, namespace := range []string{"session", "blob", "memory", "own"} {
				put(t, store.Scope(st, name), namespace, "x", "")
			}
		}
		time.Sleep(48 * time.Hour)
		put(t, store.Scope(st, "live"), "session", "x", "")
		racing := &wakes{st, func() { put(t, store.Scope(st, "a-waking"), "session", "x", "") }}

		got, err := store.Cleanup(t.Context(), racing, store.Limits{MaxIdle: 24 * time.Hour})
		if err != nil || got.Entries != 2 {
			t.Errorf("Cleanup = %+v, %v", got, err)
		}
		for name, want := range map[string]string{"": "x", "a-waking": "x", "idle": "", "live": "x"} {
			wantPaths(t, store.Scope(st, name), "session", want)
			wantPaths(t, store.Scope(st, name), "blob", want)
			wantPaths(t, store.Scope(st, name), "memory", "x")
			wantPaths(t, store.Scope(st, name), "own", "x")
		}
	})
}

func TestCleanupRefusesBadLimits(t *testing.T) {
	for _, limits := range []store.Limits{{MaxAge: -1}, {MaxEntries: -1}, {MaxBytes: -1}, {MaxIdle: -1}, {Namespaces: []string{"context://notes"}}} {
		if _, err := store.Cleanup(t.Context(), store.NewMemory(), limits); !errors.Is(err, store.ErrInvalid) {
			t.Errorf("%+v: %v", limits, err)
		}
	}
}

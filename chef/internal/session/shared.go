package session

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/contextchef/contextchef/chef/janitor"
	"github.com/contextchef/contextchef/chef/store"
)

// A shared head lets a conversation with no session id find its last cut. It is
// filed under the digest of its first 2^k messages, for the largest k that it
// covers, so that a lookup is a few short listings.

func folder(h History, count int) store.URI {
	return store.URI{Namespace: store.NamespaceSummary, Path: "head/" + h.digest(1<<(bits.Len(uint(count))-1)) + "/"}
}

func fileName(head Head) string { return fmt.Sprintf("%09d-%s", head.Count, head.Digest) }

// ShareHead stores the record's head under the digest of the span it replaces.
func (r *Record) ShareHead(ctx context.Context, st store.Store, h History) error {
	if r.Head.Count == 0 {
		return nil
	}
	data, err := Whole{Record{Head: r.Head, Janitor: janitor.State{Window: r.Janitor.Window}}}.MarshalJSON()
	if err != nil {
		return err
	}
	uri := folder(h, r.Head.Count)
	uri.Path += fileName(r.Head)
	if _, err = st.Put(ctx, uri, data, store.Any); errors.Is(err, store.ErrDamaged) {
		return nil // it is only a saving, and FindHead passes over it
	}
	return err
}

// FindHead adopts the longest shared head whose whole span opens the history,
// if it is longer than the record's own.
func (r *Record) FindHead(ctx context.Context, st store.Store, h History) error {
	own := 0
	if h.covers(r.Head) {
		own = r.Head.Count
	}
	for size := len(h.Given); size > own; size = 1<<(bits.Len(uint(size))-1) - 1 {
		dir := folder(h, size)
		infos, err := st.List(ctx, dir)
		if err != nil {
			return err
		}
		for _, info := range slices.Backward(infos) {
			digits, digest, _ := strings.Cut(strings.TrimPrefix(info.URI.Path, dir.Path), "-")
			count, _ := strconv.Atoi(digits)
			if info.Damaged || count <= own || !h.covers(Head{Count: count, Digest: digest}) {
				continue
			}
			entry, err := st.Get(ctx, info.URI)
			if errors.Is(err, store.ErrNotFound) {
				continue
			} else if err != nil {
				return err
			}
			var found Whole
			if err := found.UnmarshalJSON(entry.Data); err != nil {
				return fmt.Errorf("%s: %w", info.URI, err)
			}
			r.Head, r.Janitor.Window = found.Head, found.Janitor.Window
			return nil
		}
	}
	return nil
}

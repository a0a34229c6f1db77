package store

import (
	"context"
	"errors"
	"slices"

	"github.com/contextchef/contextchef/chef/store/internal/backoff"
)

// Update replaces the entry at uri with what change makes of it. When another
// writer gets in between, it reads again and calls change again, until it
// succeeds or ctx ends. An error from change is returned as it is, and nothing
// is written.
func Update(ctx context.Context, st Store, uri URI, change func(old []byte, found bool) ([]byte, error)) error {
	for attempt := 0; ; attempt++ {
		old, err := st.Get(ctx, uri)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		data, err := change(old.Data, err == nil)
		if err != nil {
			return err
		}
		if _, err := st.Put(ctx, uri, data, old.Version); !errors.Is(err, ErrConflict) {
			return err
		}
		if err := backoff.Wait(ctx, attempt); err != nil {
			return err
		}
	}
}

// Append adds data to the end of the entry at uri, which it creates if need be.
// Concurrent appends are all kept, each in one piece.
func Append(ctx context.Context, st Store, uri URI, data []byte) error {
	return Update(ctx, st, uri, func(old []byte, _ bool) ([]byte, error) {
		return slices.Concat(old, data), nil
	})
}

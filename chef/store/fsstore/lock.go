package fsstore

import (
	"context"
	"errors"
	"time"

	"github.com/gofrs/flock"
)

// lock admits one writer at a time to the folder. The system releases it when
// its process dies. Readers need none, since files are only ever renamed into
// place.
type lock struct {
	// turn queues this process's writers, so that only one of them polls.
	turn chan struct{}
	file *flock.Flock
}

func newLock(path string) *lock { return &lock{make(chan struct{}, 1), flock.New(path)} }

func (l *lock) hold(ctx context.Context, work func() error) error {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if _, err := l.file.TryLockContext(ctx, time.Millisecond); err != nil {
		return err
	}
	err := work()
	return errors.Join(err, l.file.Unlock())
}

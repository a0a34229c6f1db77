// Package backoff spaces out the attempts of writers that collide.
package backoff

import (
	"context"
	"math/rand/v2"
	"time"
)

// Wait sleeps after the given attempt, counted from zero, or until ctx ends. The
// time is random, so that rivals part, and grows to at most 64 ms.
func Wait(ctx context.Context, attempt int) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(rand.N(250 * time.Microsecond << min(attempt, 8))):
		return nil
	}
}

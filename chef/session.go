package chef

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/contextchef/contextchef/chef/internal/session"
	"github.com/contextchef/contextchef/chef/janitor"
	"github.com/contextchef/contextchef/chef/store"
	"github.com/contextchef/contextchef/chef/target"
)

// ConflictError says that another chef wrote the session during this compile.
// Nothing was committed, and the compile can be tried again.
type ConflictError struct {
	_ struct{}
	// Session is [Config.Session].
	Session string
}

func (e *ConflictError) Error() string {
	return fmt.Sprintf("session %q was changed by another chef during the compile; compile again", e.Session)
}

// Unwrap returns [store.ErrConflict].
func (e *ConflictError) Unwrap() error { return store.ErrConflict }

func (c *Chef) sessionError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, store.ErrConflict):
		return &ConflictError{Session: c.cfg.Session}
	}
	return fmt.Errorf("session %q: %w", c.cfg.Session, err)
}

func prefixed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("chef: %w", err)
}

func (c *Chef) update(ctx context.Context, change func(*session.Record)) error {
	return prefixed(c.sessionError(c.keeper.Update(ctx, change)))
}

// measured is a request's target and estimated size.
type measured struct {
	target   session.Sum
	estimate int
}

// ReportUsage tells the chef how large the provider found its last request, or
// the session's if this chef has made none. That corrects its estimates; see
// [janitor.Config.Usage].
func (c *Chef) ReportUsage(ctx context.Context, u target.Usage) error {
	if u.Prompt < 0 {
		return fmt.Errorf("chef: usage reports a prompt of %d tokens", u.Prompt)
	}
	if u.Prompt == 0 {
		return nil // the provider reported none
	}
	return c.update(ctx, func(r *session.Record) {
		// Another chef may have compiled on the session while this request was out.
		if m := cmp.Or(c.last.Load(), &measured{r.Sent.Target, r.Sent.Estimate}); m.target == r.Sent.Target {
			r.Usage = janitor.Calibration{Estimated: m.estimate, Reported: u.Prompt}
		}
	})
}

// RequestNewContext makes the next compile run the overflow strategy whatever
// the budget, keeping only the last step.
func (c *Chef) RequestNewContext(ctx context.Context) error {
	return c.update(ctx, func(r *session.Record) { r.NewContext = true })
}

// DeleteSession deletes the conversation's record, summaries, notes, offloads
// and archive. Memory, which has its own scope, and the inputs stay.
func (c *Chef) DeleteSession(ctx context.Context) error {
	return c.inTurn(ctx, "DeleteSession", func(ctx context.Context) error {
		c.janitor.Wait()
		if err := c.keeper.Delete(ctx); err != nil {
			return c.sessionError(err)
		}
		return c.sessionError(store.DeleteScope(ctx, c.cfg.Store, c.scope))
	})
}

package chef

import (
	"context"
	"errors"
	"fmt"

	"github.com/contextchef/contextchef/chef/internal/session"
	"github.com/contextchef/contextchef/chef/janitor"
	"github.com/contextchef/contextchef/chef/target"
)

// ReportUsage tells the chef how large the provider found the session's last
// request, or the history as it stands if there has been none. That corrects its
// estimates; see [janitor.Config.Usage].
//
// A figure that cannot be the prompt's size is ignored: one that is
// [target.Usage.Summed], or over both the window and twice the estimate.
func (c *Chef) ReportUsage(ctx context.Context, u target.Usage) error {
	return c.calibrate(ctx, nil, u)
}

// ReportUsageOf is [Chef.ReportUsage] for the request p. Use it where a session's
// requests can overlap, so that p may no longer be the last.
func (c *Chef) ReportUsageOf(ctx context.Context, p Payload, u target.Usage) error {
	if p.d == nil {
		return errors.New("chef: ReportUsageOf needs a payload that Compile returned")
	}
	return c.calibrate(ctx, &p.d.draft.sent, u)
}

func (c *Chef) calibrate(ctx context.Context, of *session.Sent, u target.Usage) error {
	if u.Prompt < 0 {
		return fmt.Errorf("chef: usage reports a prompt of %d tokens", u.Prompt)
	}
	if u.Prompt == 0 || u.Summed {
		return nil
	}
	return c.update(ctx, func(r *session.Record) {
		sent := r.Sent
		if of != nil {
			sent = *of
		}
		report := janitor.Calibration{Estimated: sent.Estimate, Reported: u.Prompt}
		if sent.Target == r.Sent.Target && (u.Prompt <= c.cfg.Janitor.ContextWindow || !doubtful(report)) {
			r.Usage = report
		}
	})
}

// doubtful reports a difference that no tokenizer explains.
func doubtful(c janitor.Calibration) bool { return c.Estimated > 0 && c.Reported > 2*c.Estimated }

package chef

import (
	"context"
	"fmt"
	"slices"

	"github.com/contextchef/contextchef/chef/internal/session"
	"github.com/contextchef/contextchef/chef/internal/steps"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/internal/block"
)

type tailDraft struct {
	ledger  session.Ledger
	waiting bool
}

func (r *run) tail(_ context.Context, in TailInput) (TailOutput, error) {
	if r.appendOnly {
		draft := r.extendLedger(in)
		r.drafts.tail.Store(draft)
		return TailOutput{Messages: draft.ledger.Apply(in.Messages), draft: draft}, nil
	}
	user, system := split(in.Additions, true)
	if len(user)+len(system) == 0 {
		return in.Skip(), nil
	}
	at := steps.Insertion(in.Messages)
	out := append(make([]message.Message, 0, len(in.Messages)+2), in.Messages[:at]...)
	if len(user) > 0 && session.Joins(out) {
		out[at-1] = out[at-1].Append(user...)
	} else if len(user) > 0 {
		out = append(out, message.New(message.RoleUser, user...))
	}
	if len(system) > 0 {
		out = append(out, message.New(message.RoleSystem, system...))
	}
	return TailOutput{Messages: append(out, in.Messages[at:]...)}, nil
}

func split(additions []Addition, volatile bool) (user, system []message.Part) {
	for _, a := range additions {
		switch {
		case isBlank(a.Text):
		case a.System:
			system = append(system, a.part(volatile))
		default:
			user = append(user, a.part(volatile))
		}
	}
	return user, system
}

// extendLedger adds one entry for the blocks that are new, changed or gone.
func (r *run) extendLedger(in TailInput) *tailDraft {
	ledger, open := r.record.Ledger.Anchored(in.Messages)
	inForce := ledger.InForce()
	var news []Addition
	var marks []session.Mark
	for _, a := range in.Additions {
		if isBlank(a.Text) {
			continue
		}
		mark := a.mark()
		if i := slices.IndexFunc(inForce, func(m session.Mark) bool { return m.Section == mark.Section && m.ID == mark.ID }); i >= 0 {
			same := inForce[i] == mark
			if inForce = slices.Delete(inForce, i, i+1); same {
				continue
			}
			a.Text = revision(mark, replaced) + "\n" + a.Text
		}
		if news = append(news, a); a.Section != SectionHandoff { // a notice is said once, and needs no withdrawal
			marks = append(marks, mark)
		}
	}
	for _, gone := range inForce {
		gone.Sum = 0
		news = append(news, Addition{Section: Section(gone.Section), Text: revision(gone, withdrawn)})
		marks = append(marks, gone)
	}
	if len(news) == 0 || !open {
		return &tailDraft{ledger, len(news) > 0}
	}
	user, system := split(news, false)
	return &tailDraft{ledger: append(ledger, session.NewEntry(in.Messages, user, system, marks))}
}

func (a Addition) mark() session.Mark {
	return session.Mark{Section: string(a.Section), ID: a.ID, Sum: session.SumText(a.Text)}
}

// What a revision says of the earlier block. The first is the longer.
const (
	replaced  = "is replaced by the one that follows"
	withdrawn = "no longer applies"
)

func revision(m session.Mark, fate string) string {
	return block.Wrap(block.Revision, fmt.Sprintf("The earlier %s block %s.", Section(m.Section).tag(), fate), "id", m.ID)
}

func (r *run) runTail(ctx context.Context, in TailInput) (TailOutput, error) {
	out, err := r.chef.phases.tail.run(ctx, r, in)
	if err != nil {
		return out, err
	}
	if r.cfg.PipelineChecks {
		ledger, _ := r.record.Ledger.Anchored(in.Messages)
		if at := firstChange(ledger.Apply(in.Messages), out.Messages); at >= 0 {
			r.violated(ctx, PhaseTail, fmt.Sprintf("messages[%d] changed, although it is ahead of the tail", at))
		}
	}
	if out.draft == nil && r.appendOnly && !sameMessages(out.Messages, in.Messages) {
		out.draft = r.drafts.tail.Load()
	}
	if out.draft != nil {
		r.record.Ledger, r.waiting = out.draft.ledger, out.draft.waiting
	}
	return out, nil
}

// firstChange returns the first index ahead of the insertion point at which the
// two differ, or -1. The last user message may have gained parts.
func firstChange(before, after []message.Message) int {
	before = before[:steps.Insertion(before)]
	for i, m := range before {
		if i >= len(after) {
			return i
		}
		now := after[i]
		if i == len(before)-1 && session.Joins(before) && now.Len() > m.Len() {
			now = now.WithParts(now.Parts()[:m.Len()]...)
		}
		if !now.Equal(m) {
			return i
		}
	}
	return -1
}

package chef

import (
	"fmt"

	"github.com/contextchef/contextchef/chef/internal/session"
	"github.com/contextchef/contextchef/chef/janitor"
	"github.com/contextchef/contextchef/chef/message"
)

// TooLargeError says that a request and its reply do not fit the window, even
// after overflow. If the cause is text that was added after overflow, such as an
// injection, compiling again makes room for it.
type TooLargeError struct {
	// Budget has the window, the prompt's size and the room kept for the reply.
	Budget janitor.Budget
	// Tokens has the size of each section; see [Tokens.Largest].
	Tokens Tokens

	late int
}

func (e *TooLargeError) Error() string {
	b := e.Budget
	return fmt.Sprintf("the request does not fit: a prompt of %d tokens and %d for the reply are over the window of %d (%s)",
		b.Current, b.Reserve, b.Limit, e.Tokens)
}

// standing is the size of what a request holds beside its history, as far as
// that is known before overflow.
type standing struct {
	frame  int // system prompt, tools and overhead
	blocks int // skill, state, announcements, guardrail and revision notes
}

// budgeted reports whether the compile counts at all. Without a window it does
// not even load a vocabulary.
func (r *run) budgeted() bool { return r.cfg.Janitor.ContextWindow > 0 }

func (r *run) measureStanding() {
	if !r.budgeted() {
		return
	}
	m := r.meter()
	r.standing.frame = m.messages(r.started.SystemPrompt) + m.frame(r.started.Tools)
	blocks, _ := r.blocks(AssembleInput{Skill: r.in.skillBlock, DynamicStateXML: r.in.stateXML})
	for _, a := range blocks {
		r.standing.blocks += m.text(a.Text)
	}
	// Any block in force may be revised or withdrawn, which takes a note.
	for _, mark := range r.record.Ledger.InForce() {
		r.standing.blocks += m.text(revision(mark, replaced))
	}
}

// noteSections keeps what later steps need to know of the sections.
func (r *run) noteSections(in AssembleInput) {
	if r.onTop(SectionSkill) {
		r.top[0] = r.in.skillBlock
	}
	if r.onTop(SectionMemory) {
		r.top[1] = in.Memory
	}
	if m := r.meter(); r.budgeted() {
		r.late = m.text(in.Memory) + m.text(injectionBlock(in.Injections))
	}
}

func (r *run) defaultReserve() int { return min(4096, r.cfg.Janitor.ContextWindow/8) }

func (r *run) reserve() int {
	if r.profile.MaxTokens > 0 {
		return r.profile.MaxTokens
	}
	return r.defaultReserve()
}

func (r *run) attached(ledger session.Ledger) (n int) {
	m := r.meter()
	for _, e := range ledger {
		if !e.User.IsZero() {
			n += m.message(e.User.Message)
		}
		if !e.System.IsZero() {
			n += m.message(e.System.Message)
		}
	}
	return n
}

func (r *run) janitorInput(history []message.Message) janitor.Input {
	in := janitor.Input{History: history, State: r.record.Janitor, Profile: r.profile, Calibration: r.record.Usage}
	if r.budgeted() {
		in.Fixed = r.standing.frame + r.standing.blocks + r.meter().text(r.notice) + r.record.Late
		in.Attached, in.Reserve = r.attached(r.record.Ledger), r.reserve()
	}
	return in
}

func (r *run) budget(history []message.Message) janitor.Budget {
	return r.chef.janitor.Budget(r.janitorInput(history))
}

// checkFit measures the body as it will be sent.
func (r *run) checkFit(p *payload) error {
	if !r.budgeted() {
		return nil
	}
	total := p.meter.messages(p.encoded.Messages) + p.meter.frame(p.tools)
	p.draft.sent.Estimate = total
	p.budget = r.chef.janitor.Budget(janitor.Input{Fixed: total, Reserve: r.reserve(), Profile: r.profile, Calibration: r.record.Usage})

	known := r.standing.frame + r.standing.blocks
	foreseen := known + p.meter.text(r.notice) + r.attached(r.record.Ledger) + p.meter.messages(r.overflown.History)
	late := max(r.late, total-foreseen)
	// Additions that no cut could make room for would only cost the next compile its history.
	if known+late+r.reserve() < p.budget.Limit {
		p.draft.late = late
	}
	if p.budget.Fits() || r.overflown.draft == nil {
		return nil
	}
	return &TooLargeError{Budget: p.budget, Tokens: p.meter.sections(p.encoded.Messages, p.tools), late: p.draft.late}
}

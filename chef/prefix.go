package chef

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/contextchef/contextchef/chef/internal/session"
	"github.com/contextchef/contextchef/chef/internal/steps"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
)

// BreakReason says why a request does not repeat the one before it.
type BreakReason string

// The reasons.
const (
	// BreakCompaction says that overflow rewrote the history.
	BreakCompaction BreakReason = "compaction"
	// BreakHistory says that the caller changed or removed an earlier message.
	BreakHistory BreakReason = "edited history"
	// BreakSystem is a change of the system prompt, or of a skill or memory
	// placed right after it.
	BreakSystem BreakReason = "system prompt"
	BreakTools  BreakReason = "tools"
	// BreakTarget is a change of provider, model or append mode.
	BreakTarget BreakReason = "target"
	// BreakHandler says that the inputs were the same, but a slot's handler or
	// middleware made something else of them.
	BreakHandler BreakReason = "handler"
	// BreakNoRecord says that the conversation has replies to requests that this
	// session did not make, and that this one differs from the caller's history.
	BreakNoRecord BreakReason = "no record"
	// BreakThinking says that the tail moved from ahead of thinking that was bound
	// to it, so all thinking had to go. Append-only mode avoids that.
	BreakThinking BreakReason = "thinking"
)

// difference places a request against the last one.
type difference struct {
	sent session.Sent
	// changed is the index of the first message that the last request had in
	// another form, and broken the same with the tail's movement forgiven. Each is
	// -1 if there is none.
	changed, broken int
}

func (r *run) targetSum() session.Sum {
	return session.SumText(r.profile.Format, r.profile.Model, strconv.FormatBool(r.appendOnly),
		strconv.FormatBool(r.cfg.KeepForeignThinking)) | 1 // zero stands for no request
}

// toolsSum leaves out deferred tools, which are not in the prompt.
func (r *run) toolsSum(tools []target.Tool) (sum session.Sum) {
	for _, t := range tools {
		if !t.Deferred || !r.profile.DeferredTools {
			sum = sum.Then(session.SumText(t.Name, t.Description, string(t.Schema), strconv.FormatBool(t.Strict), string(t.Origin.Fields)))
		}
	}
	return sum
}

func (r *run) compare(in AdaptInput) difference {
	msgs := in.Messages[:steps.BeforePrefill(in.Messages)]
	tail := tailStart(msgs)
	d := difference{changed: -1, broken: -1, sent: session.Sent{
		Target: r.targetSum(), Tools: r.toolsSum(in.Tools), Messages: session.SumsOf(msgs),
		Tail: tail, Bare: bareSums(msgs[tail:], len(msgs)), Notice: r.notice,
		Inputs: session.Inputs{
			System: session.Chain(r.in.system).Then(session.SumText(r.top[:]...)), Tools: r.toolsSum(r.offered),
			Count: len(r.in.history), History: session.Chain(r.in.history),
		},
		Changers: r.tracer.blame(func(change) bool { return true }),
	}}
	switch last := r.record.Sent; {
	case !last.Made():
		d.changed = r.departure(in)
		d.broken = d.changed
	case last.Target != d.sent.Target || last.Tools != d.sent.Tools:
		d.changed, d.broken = 0, 0
	default:
		if at := last.Messages.Common(d.sent.Messages); at < len(last.Messages) {
			d.changed = at
			if at < last.Tail || !slices.Equal(last.Bare, bareSums(msgs[last.Tail:], len(last.Bare))) {
				d.broken = at
			}
		}
	}
	return d
}

// departure returns where a session's first request departs from what the caller
// would have sent for its last reply, or -1.
func (r *run) departure(in AdaptInput) int {
	own := slices.Concat(r.in.system, r.in.history)
	reply := len(own) - 1
	for reply >= len(r.in.system) && own[reply].Role() != message.RoleAssistant {
		reply--
	}
	if reply < len(r.in.system) {
		return -1
	}
	if r.toolsSum(in.Tools) != r.toolsSum(r.in.tools) {
		return 0
	}
	if at := session.SumsOf(own[:reply]).Common(session.SumsOf(in.Messages)); at < reply {
		return at
	}
	return -1
}

// isAddition reports whether the chef added the part to the end of a request.
func isAddition(p message.Part) bool {
	section := Section(p.Label().Section)
	return section != "" && section != SectionSummary
}

// tailStart returns the index of the first message with additions since the last reply.
func tailStart(msgs []message.Message) int {
	start, lead := len(msgs), steps.Lead(msgs)
	for i := len(msgs) - 1; i >= lead && msgs[i].Role() != message.RoleAssistant; i-- {
		for j := range msgs[i].Len() {
			if isAddition(msgs[i].Part(j)) {
				start = i
			}
		}
	}
	return start
}

// bareSums returns the sums of the first n messages that are left without the additions.
func bareSums(msgs []message.Message, n int) (sums session.Sums) {
	for _, m := range msgs {
		if len(sums) == n {
			break
		}
		switch parts := slices.DeleteFunc(m.Parts(), isAddition); len(parts) {
		case m.Len():
			sums = append(sums, session.SumOf(m))
		case 0:
		default:
			sums = append(sums, session.SumOf(m.WithParts(parts...)))
		}
	}
	return sums
}

// explain reports the break, if there is one, and sizes the request for the next.
func (r *run) explain(p *payload, in AdaptInput, d difference, t thinking) {
	last := r.record.Sent
	p.draft.sent.Stable = r.prefixSize(in, d.sent.Tail)
	b := PrefixBreak{At: d.broken}
	switch {
	case d.broken >= 0:
		b.Reason, b.Handler = r.cause(in, d)
	case t.firstVoided >= 0 && t.firstVoided < last.Tail:
		b.Reason, b.At = BreakThinking, t.firstVoided
	default:
		return
	}
	if t.firstVoided >= 0 {
		b.At = min(b.At, t.firstVoided)
	}
	if b.LostTokens = last.Stable; last.Target == d.sent.Target && last.Tools == d.sent.Tools {
		b.LostTokens = max(0, last.Stable-r.prefixSize(in, b.At))
	}
	p.prefixBreak = &b
}

func (r *run) cause(in AdaptInput, d difference) (_ BreakReason, handler string) {
	last, now := r.record.Sent, d.sent
	inSystem := d.broken < max(len(r.in.system), steps.Lead(in.Messages))
	cut := r.overflown.draft != nil && (r.overflown.draft.changed || r.overflown.draft.Detached)
	edited := last.Inputs.Count > len(r.in.history) || last.Inputs.History != session.Chain(r.in.history[:last.Inputs.Count])
	switch {
	case !last.Made():
		return BreakNoRecord, ""
	case last.Target != now.Target:
		return BreakTarget, ""
	case last.Tools != now.Tools && last.Inputs.Tools != now.Inputs.Tools:
		return BreakTools, ""
	case last.Tools != now.Tools:
		return BreakHandler, cmp.Or(r.tracer.blame(func(c change) bool { return !slices.Equal(c.before.tools, c.after.tools) }), last.Changers)
	case last.Inputs.System != now.Inputs.System:
		return BreakSystem, ""
	case edited && (!inSystem || now.Changers == ""):
		return BreakHistory, ""
	case cut && !inSystem:
		return BreakCompaction, ""
	}
	wrote := r.tracer.blame(func(c change) bool {
		return d.broken < len(in.Messages) && c.after.has(in.Messages[d.broken]) && !c.before.has(in.Messages[d.broken])
	})
	if handler = cmp.Or(wrote, now.Changers, last.Changers); handler != "" {
		return BreakHandler, handler
	}
	// The messages are as they were, so it is a pin that changed what stays.
	return BreakHistory, ""
}

// prefixSize returns the size in tokens of the tools and the first n messages.
// Without a window it is judged from their length, so that no vocabulary loads.
func (r *run) prefixSize(in AdaptInput, n int) int {
	if m := r.meter(); r.budgeted() {
		return m.counter.Tools(in.Tools) + m.messages(in.Messages[:n])
	}
	size := 0
	for _, t := range in.Tools {
		size += len(t.Name) + len(t.Description) + len(t.Schema)
	}
	for _, m := range in.Messages[:n] {
		size += message.Remember(m, lengthKey{}, func() (n int) {
			for _, p := range m.Parts() {
				n += len(p.Text()) + len(p.ToolCall().Arguments)
			}
			return n + 4*bytesPerToken
		})
	}
	return size / bytesPerToken
}

const bytesPerToken = 4

type lengthKey struct{}

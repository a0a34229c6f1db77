package chef

import (
	"slices"
	"strconv"

	"github.com/contextchef/contextchef/chef/internal/session"
	"github.com/contextchef/contextchef/chef/internal/steps"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
)

// difference places a request against the last one.
type difference struct {
	sent session.Sent
	// changed is the index of the first message that the last request had in
	// another form, and broken the same with the tail's movement forgiven. Each is
	// -1 if there is none.
	changed, broken int
	byRepair        bool
}

func (r *run) targetSum() session.Sum {
	return session.SumText(r.profile.Format, r.profile.Model, strconv.FormatBool(r.appendOnly),
		strconv.FormatBool(r.cfg.KeepForeignThinking)) | 1 // zero stands for no request
}

// toolsSum leaves out deferred tools, which are not in the prompt.
func (r *run) toolsSum(tools []target.Tool) (sum session.Sum) {
	if r.profile.DeferredTools && slices.ContainsFunc(tools, func(t target.Tool) bool { return t.Deferred }) {
		sum = session.SumText("the tool that searches for them")
	}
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
			Count: len(r.in.history), History: session.Chain(r.in.history), Pins: session.Pins(r.in.history),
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
			if !onlyTheTailMoved(last, msgs, at) {
				d.broken = at
			}
		}
	}
	return d
}

// onlyTheTailMoved reports whether msgs, which first differ from the last request
// at the index, repeat it once the additions are taken from both.
func onlyTheTailMoved(last session.Sent, msgs []message.Message, at int) bool {
	// The message ahead of the last tail may have been joined by this one.
	from := min(at, last.Tail)
	want := slices.Concat(last.Messages[from:last.Tail], last.Bare)
	return (from == last.Tail || from == last.Tail-1 && from >= tailStart(msgs)) && slices.Equal(want, bareSums(msgs[from:], len(want)))
}

// noteRepaired remembers the messages as the adapter wrote them.
func (d *difference) noteRepaired(encoded []message.Message) {
	encoded = encoded[:steps.BeforePrefill(encoded)]
	if sums := session.SumsOf(encoded[:tailStart(encoded)]); !slices.Equal(sums, d.sent.Messages[:d.sent.Tail]) {
		d.sent.Repaired = sums
	}
}

// repairMoved finds a break that only the repaired messages show, and notes it in d.
func (r *run) repairMoved(d *difference, given, encoded []message.Message) bool {
	last := r.record.Sent
	if d.broken >= 0 || !last.Made() {
		return false
	}
	want := last.Repaired
	if want == nil {
		want = last.Messages[:last.Tail]
	}
	if d.changed >= 0 && d.changed < last.Tail {
		want = want[:len(want)-1] // the tail has joined it
	}
	at := want.Common(session.SumsOf(encoded))
	if at == len(want) {
		return false
	}
	// Repair adds and moves messages, but keeps the order of the model's turns.
	turns := 0
	for _, m := range encoded[:at] {
		if m.Role() == message.RoleAssistant {
			turns++
		}
	}
	for at = steps.Lead(given); at < len(given) && turns > 0; at++ {
		if given[at].Role() == message.RoleAssistant {
			turns--
		}
	}
	d.changed, d.broken, d.byRepair = at, at, true
	return true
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

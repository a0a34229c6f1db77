package chef

import (
	"fmt"
	"slices"

	"github.com/contextchef/contextchef/chef/internal/session"
	"github.com/contextchef/contextchef/chef/internal/steps"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
)

// thinking is a request with the reasoning that its provider will still accept.
type thinking struct {
	messages  []message.Message
	voided    session.Sums
	dropStale bool
	// firstVoided is the first message that lost reasoning in this compile, or -1.
	firstVoided int
	repairs     []target.Change
}

// thought is a message's reasoning for one provider, and the message without it.
type thought struct {
	sum     session.Sum // zero if it has none
	without message.Message
}

type thoughtKey struct{ format string }

func (r *run) thoughtOf(m message.Message) thought {
	if m.Role() != message.RoleAssistant || !steps.Has(m, message.KindReasoning) {
		return thought{}
	}
	return message.Remember(m, thoughtKey{r.profile.Format}, func() (t thought) {
		var reasoning, rest []message.Part
		for _, p := range m.Parts() {
			if p.Kind() == message.KindReasoning && p.Origin().Format == r.profile.Format {
				reasoning = append(reasoning, p)
			} else {
				rest = append(rest, p)
			}
		}
		if len(reasoning) > 0 {
			t = thought{session.SumOf(message.New(m.Role(), reasoning...)), m.WithParts(rest...)}
		}
		return t
	})
}

func (r *run) hasThinking(m message.Message) bool { return r.thoughtOf(m).sum != 0 }

// settleThinking deals with reasoning whose prefix has changed.
//
// All of it goes, not only what follows the change: the blocks that come later
// would leave a gap in the run. In an open tool round the latest turn may not be
// filtered, and with no record the blocks may well be valid, so there the
// provider is asked to drop what is stale, for as long as those blocks are sent.
func (r *run) settleThinking(msgs []message.Message, d difference) thinking {
	t := thinking{messages: msgs, voided: r.record.Voided, firstVoided: -1}
	if !r.profile.BoundThinking {
		return t
	}
	live := func(m message.Message) bool {
		sum := r.thoughtOf(m).sum
		_, voided := slices.BinarySearch(t.voided, sum)
		return sum != 0 && !voided
	}
	t.dropStale = r.record.DropStale
	switch unknown := !r.record.Sent.Made(); {
	case unknown:
		// Earlier requests of a chef that adds blocks will have held some too.
		altered := d.changed >= 0 || d.sent.Tail < len(d.sent.Messages)
		t.dropStale = altered && slices.ContainsFunc(msgs, live)
	case d.changed < 0 || !slices.ContainsFunc(msgs[min(d.changed, len(msgs)):], live):
	case steps.OpenRound(msgs):
		t.dropStale = true
	default:
		t.firstVoided, t.dropStale = slices.IndexFunc(msgs, live), false
		t.voided = nil
		for _, m := range slices.Concat(r.history.Transformed, msgs) {
			if sum := r.thoughtOf(m).sum; sum != 0 {
				t.voided = append(t.voided, sum)
			}
		}
		slices.Sort(t.voided)
		t.voided = slices.Compact(t.voided)
	}

	first, count := 0, 0
	for i, m := range msgs {
		if len(t.voided) == 0 || !r.hasThinking(m) || live(m) {
			continue
		}
		if count++; count == 1 {
			first, t.messages = i, slices.Clone(msgs)
		}
		t.messages[i] = r.thoughtOf(m).without
	}
	if count > 0 {
		t.repairs = []target.Change{{
			Rule: "anthropic/thinking-prefix-bound", Path: fmt.Sprintf("messages[%d]", first),
			Detail: fmt.Sprintf("left out the thinking of %d turns from here on, since what preceded it has changed", count),
		}}
	}
	return t
}

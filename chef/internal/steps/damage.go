package steps

import (
	"fmt"
	"slices"

	"github.com/contextchef/contextchef/chef/message"
)

// Damage describes what a rewrite from before to after must not have done: each
// pinned message that it lost and each tool pair that it split.
func Damage(before, after []message.Message) []string {
	var found []string
	// A pinned message that only lost its pin, or was reworded under it, is still there.
	lost := Missing(pinned(before), after)
	lost = Missing(unpinned(lost), Missing(after, before))
	reworded := len(Missing(pinned(after), before))
	for _, m := range lost[min(reworded, len(lost)):] {
		found = append(found, fmt.Sprintf("a pinned %s message was lost: %.60q", m.Role(), m.Text()))
	}
	was := map[half]int{}
	for _, h := range unpaired(before) {
		was[h]++
	}
	for _, h := range unpaired(after) {
		if was[h]--; was[h] >= 0 {
			continue
		}
		if h.call {
			found = append(found, fmt.Sprintf("a tool pair was split: call %q has no result", h.id))
		} else {
			found = append(found, fmt.Sprintf("a tool pair was split: result %q has no call", h.id))
		}
	}
	return found
}

func pinned(msgs []message.Message) []message.Message {
	return slices.DeleteFunc(slices.Clone(msgs), func(m message.Message) bool { return !m.Pinned() })
}

func unpinned(msgs []message.Message) []message.Message {
	out := make([]message.Message, len(msgs))
	for i, m := range msgs {
		out[i] = m.Unpin()
	}
	return out
}

// half is a call or a result without the other.
type half struct {
	id   string
	call bool
}

func unpaired(msgs []message.Message) []half { return pair(msgs, func(int, int) {}) }

// pair gives found the message indexes of each call and its result, and returns
// the halves that are left. Ids may repeat or be empty, so a result answers the
// latest call with its id that is still open.
func pair(msgs []message.Message, found func(call, result int)) []half {
	var alone []half
	var calls []string
	open := map[string][]int{}
	for at, m := range msgs {
		for i := range m.Len() {
			p := m.Part(i)
			switch id := p.CallID(); p.Kind() {
			case message.KindToolCall:
				calls, open[id] = append(calls, id), append(open[id], at)
			case message.KindToolResult:
				if n := len(open[id]); n > 0 {
					found(open[id][n-1], at)
					open[id] = open[id][:n-1]
				} else {
					alone = append(alone, half{id, false})
				}
			}
		}
	}
	for _, id := range calls {
		if len(open[id]) > 0 {
			alone, open[id] = append(alone, half{id, true}), open[id][1:]
		}
	}
	return alone
}

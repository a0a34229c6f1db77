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
	// The open calls form a list, and those with one id a stack inside it. Answered
	// calls leave the list's end, so a sound history needs room for one round only.
	type call struct {
		id        string
		at, below int
		answered  bool
	}
	var alone []half
	var calls []call
	top := map[string]int{} // one more than the index of the id's latest open call
	for at, m := range msgs {
		for i := range m.Len() {
			p := m.Part(i)
			switch id := p.CallID(); {
			case p.Kind() == message.KindToolCall:
				calls = append(calls, call{id: id, at: at, below: top[id]})
				top[id] = len(calls)
			case p.Kind() != message.KindToolResult:
			case top[id] == 0:
				alone = append(alone, half{id, false})
			default:
				c := &calls[top[id]-1]
				found(c.at, at)
				if c.answered, top[id] = true, c.below; c.below == 0 {
					delete(top, id)
				}
				for len(calls) > 0 && calls[len(calls)-1].answered {
					calls = calls[:len(calls)-1]
				}
			}
		}
	}
	for _, c := range calls {
		if !c.answered {
			alone = append(alone, half{c.id, true})
		}
	}
	return alone
}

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
	kept := pinned(after)
	lost := Missing(pinned(before), after)
	// A pinned message that was reworded but keeps its pin is not lost.
	reworded := len(Missing(kept, before))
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

// half is a call or a result without the other.
type half struct {
	id   string
	call bool
}

func unpaired(msgs []message.Message) []half {
	var alone []half
	var calls []string
	open := map[string]int{}
	for _, m := range msgs {
		for i := range m.Len() {
			switch p := m.Part(i); {
			case p.Kind() == message.KindToolCall:
				calls = append(calls, p.CallID())
				open[p.CallID()]++
			case p.Kind() == message.KindToolResult && open[p.CallID()] > 0:
				open[p.CallID()]--
			case p.Kind() == message.KindToolResult:
				alone = append(alone, half{p.CallID(), false})
			}
		}
	}
	for _, id := range calls {
		if open[id]--; open[id] >= 0 {
			alone = append(alone, half{id, true})
		}
	}
	return alone
}

// Names finds the tool that each result answers, as a history is walked in order.
type Names struct {
	history []message.Message
	byID    map[string]string
	indexed int
}

// NamesOf returns a Names for history.
func NamesOf(history []message.Message) Names { return Names{history: history} }

// Of returns the name of the tool that result, a part of message at, answers.
// Calls must come with at ascending.
func (n *Names) Of(at int, result message.Part) string {
	if result.Name() != "" {
		return result.Name()
	}
	// A result nearly always follows its call directly, which needs no index.
	for i := at - 1; i >= max(0, at-8); i-- {
		for j := range n.history[i].Len() {
			if p := n.history[i].Part(j); p.Kind() == message.KindToolCall && p.CallID() == result.CallID() {
				return p.Name()
			}
		}
	}
	if n.byID == nil {
		n.byID = map[string]string{}
	}
	for ; n.indexed < at; n.indexed++ {
		for _, call := range n.history[n.indexed].ToolCalls() {
			n.byID[call.ID] = call.Name
		}
	}
	return n.byID[result.CallID()]
}

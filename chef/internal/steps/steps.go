// Package steps knows the structure of a history: which messages belong
// together, and how a rewritten history relates to the one it came from.
package steps

import (
	"slices"
	"strings"

	"github.com/contextchef/contextchef/chef/message"
)

// Starts returns the index at which each step begins. A step is a run that no
// cut may split: one message, or reasoning and calls with all of their results.
func Starts(history []message.Message) []int {
	tie := make([]int, len(history)) // the earliest message that each is tied to
	callAt := map[string]int{}
	lastCalls := -1
	for i, m := range history {
		tie[i] = i
		if i > 0 && continues(history[i-1], m) {
			tie[i] = i - 1
		}
		for j := range m.Len() {
			switch p := m.Part(j); p.Kind() {
			case message.KindToolCall:
				callAt[p.CallID()], lastCalls = i, i
			case message.KindToolResult:
				if at, ok := callAt[p.CallID()]; ok {
					tie[i] = min(tie[i], at)
				} else if lastCalls >= 0 && (lastCalls == i-1 || history[i-1].HasToolResults()) {
					tie[i] = min(tie[i], i-1)
				}
			}
		}
	}
	var starts []int
	reach := len(history)
	for i := len(history) - 1; i >= 0; i-- {
		if reach = min(reach, tie[i]); reach == i {
			starts = append(starts, i)
		}
	}
	slices.Reverse(starts)
	return starts
}

// continues reports whether m carries on a model's turn that prev left open.
func continues(prev, m message.Message) bool {
	if prev.Role() != message.RoleAssistant {
		return false
	}
	if m.Role() == message.RoleTool {
		return true
	}
	return m.Role() == message.RoleAssistant && prev.Len() > 0 && prev.Part(prev.Len()-1).Kind() != message.KindText
}

// Has reports whether m has a part of the given kind.
func Has(m message.Message, kind message.Kind) bool {
	for i := range m.Len() {
		if m.Part(i).Kind() == kind {
			return true
		}
	}
	return false
}

// Lead returns the number of system messages that open msgs.
func Lead(msgs []message.Message) int {
	n := 0
	for n < len(msgs) && msgs[n].Role() == message.RoleSystem {
		n++
	}
	return n
}

// OpenRound reports whether the model is waiting to read tool results.
func OpenRound(msgs []message.Message) bool {
	for _, m := range slices.Backward(msgs) {
		if m.Role() == message.RoleAssistant {
			return m.HasToolCalls() || Has(m, message.KindOpaque) && m.Equal(msgs[len(msgs)-1])
		}
	}
	return false
}

// Edited reports whether b is a, or a with only its results' content or its
// reasoning changed.
func Edited(a, b message.Message) bool {
	if a.Equal(b) {
		return true
	}
	if a.Role() != b.Role() || a.Pinned() != b.Pinned() {
		return false
	}
	isReasoning := func(p message.Part) bool { return p.Kind() == message.KindReasoning }
	return slices.EqualFunc(slices.DeleteFunc(a.Parts(), isReasoning), slices.DeleteFunc(b.Parts(), isReasoning),
		func(p, q message.Part) bool {
			if p.Kind() == message.KindText && a.Role() == message.RoleAssistant {
				// A reply may have had its leading reasoning tags cleared.
				return q.Kind() == message.KindText && strings.HasSuffix(p.Text(), q.Text())
			}
			return p.Equal(q) || p.Kind() == message.KindToolResult && q.Kind() == p.Kind() && p.CallID() == q.CallID()
		})
}

// Shared returns how many messages at the end of after are those at the end of
// before, edited or not.
func Shared(before, after []message.Message) int {
	n := 0
	for n < min(len(before), len(after)) && Edited(before[len(before)-1-n], after[len(after)-1-n]) {
		n++
	}
	return n
}

// Missing returns the messages of from that are not in to, counting repeats.
func Missing(from, to []message.Message) []message.Message {
	have := make(map[message.Digest]int, len(to))
	for _, m := range to {
		have[m.Digest()]++
	}
	var missing []message.Message
	for _, m := range from {
		if have[m.Digest()]--; have[m.Digest()] < 0 {
			missing = append(missing, m)
		}
	}
	return missing
}

// Insertion returns where text for the model's next turn goes: after the last
// user message or tool result, and ahead of closing system messages and a prefill.
func Insertion(msgs []message.Message) int {
	lead := Lead(msgs)
	at := len(msgs)
	for at > lead && (msgs[at-1].Role() == message.RoleSystem || IsPrefill(msgs[at-1])) {
		at--
	}
	return at
}

// IsPrefill reports whether m, as a request's last message, is a turn for the
// model to continue. A call is not: repair answers it.
func IsPrefill(m message.Message) bool { return m.Role() == message.RoleAssistant && !m.HasToolCalls() }

// BeforePrefill returns the length of msgs without the prefill that ends it.
func BeforePrefill(msgs []message.Message) int {
	n := len(msgs)
	for n > 0 && IsPrefill(msgs[n-1]) {
		n--
	}
	return n
}

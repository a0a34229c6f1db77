package steps

import (
	"slices"

	"github.com/contextchef/contextchef/chef/message"
)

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
	if result.CallID() == "" {
		return n.inOrder(at, result)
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

// inOrder names a result with no id: such results answer the calls with no id
// that come before them, in order.
func (n *Names) inOrder(at int, result message.Part) string {
	first := at
	for first > 0 && n.history[first-1].HasToolResults() {
		first--
	}
	var calls []message.ToolCall
	for i := first - 1; i >= 0 && n.history[i].HasToolCalls(); i-- {
		calls = append(n.history[i].ToolCalls(), calls...)
	}
	calls = slices.DeleteFunc(calls, func(c message.ToolCall) bool { return c.ID != "" })
	for i := first; i <= at; i++ {
		for _, p := range n.history[i].Parts() {
			switch {
			case len(calls) == 0 || p.Kind() != message.KindToolResult || p.CallID() != "":
			case i == at && p.Equal(result):
				return calls[0].Name
			default:
				calls = calls[1:]
			}
		}
	}
	return ""
}

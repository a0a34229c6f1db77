// Package tokens counts what a request costs in a model's context window.
package tokens

import (
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
	"github.com/contextchef/contextchef/chef/tokens/internal/bpe"
)

// Counter counts tokens for one model.
type Counter struct {
	tokenizer target.Tokenizer
	defers    bool
}

// For returns the counter for a model.
func For(p target.Profile) Counter { return Counter{p.Tokenizer, p.DeferredTools} }

// Text returns the tokens in a text.
func (c Counter) Text(text string) int {
	if c.tokenizer == target.CL100K {
		return bpe.CL100K.Count(text)
	}
	return bpe.O200K.Count(text)
}

// Part returns the tokens in a part.
func (c Counter) Part(p message.Part) int {
	switch p.Kind() {
	case message.KindMedia:
		return 1000
	case message.KindToolCall:
		return 4 + c.Text(p.Name()) + c.Text(string(p.ToolCall().Arguments))
	}
	return c.Text(p.Text())
}

// Message returns the tokens in a message, framing included.
func (c Counter) Message(m message.Message) int {
	return message.Remember(m, c, func() int {
		n := 4
		for i := range m.Len() {
			n += c.Part(m.Part(i))
		}
		return n
	})
}

// Tools returns the tokens in tool definitions.
func (c Counter) Tools(tools []target.Tool) int {
	n := 0
	for _, t := range tools {
		if !t.Deferred || !c.defers {
			n += c.Text(t.Name) + c.Text(t.Description) + c.Text(string(t.Schema))
		}
	}
	return n
}

// Overhead returns the tokens that a request costs beyond messages and tools.
func (c Counter) Overhead(s target.Settings) int { return 3 + c.Text(string(s.Output.Schema)) }

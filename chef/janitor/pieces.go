package janitor

import (
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/contextchef/contextchef/chef/internal/steps"
	"github.com/contextchef/contextchef/chef/message"
)

// pieces hands out a span in runs of whole steps that a summariser can take.
type pieces struct {
	steps [][]message.Message
	text  string // the rest of a step too large for one piece
	count func(...message.Message) int
}

func newPieces(span []message.Message, count func(...message.Message) int) *pieces {
	p := &pieces{count: count}
	starts := append(steps.Starts(span), len(span))
	for i := range len(starts) - 1 {
		p.steps = append(p.steps, span[starts[i]:starts[i+1]])
	}
	return p
}

func (p *pieces) done() bool { return len(p.steps) == 0 && p.text == "" }

// next returns the next piece, given the size of the rest of the call. A limit
// of zero is none.
func (p *pieces) next(limit, used int) []message.Message {
	// The floor keeps a long running summary from slowing progress to nothing.
	room := max(limit-used, limit/4, 16)
	if limit == 0 {
		room = math.MaxInt
	}
	var piece []message.Message
	for !p.done() {
		if p.text != "" {
			m := p.cutText(room)
			if piece, room = append(piece, m), room-p.count(m); p.text != "" {
				break
			}
			continue
		}
		step := p.steps[0]
		size := p.count(step...)
		if size > room && len(piece) > 0 {
			break
		}
		if p.steps = p.steps[1:]; size > room {
			p.text = Transcript(step)
			continue
		}
		piece, room = append(piece, step...), room-size
	}
	return piece
}

func (p *pieces) cutText(room int) message.Message {
	for n := min(len(p.text), room*4); ; n = n * 3 / 4 {
		head := prefix(p.text, max(n, utf8.UTFMax))
		if m := message.User(head); p.count(m) <= room || n <= utf8.UTFMax {
			p.text = p.text[len(head):]
			return m
		}
	}
}

// prefix returns at most n bytes of text, ending on a character boundary.
func prefix(text string, n int) string {
	if n >= len(text) {
		return text
	}
	for end := n; end > 0 && end > n-utf8.UTFMax; end-- {
		if utf8.RuneStart(text[end]) {
			return text[:end]
		}
	}
	return text[:n]
}

// stubResults cuts each tool result to limit bytes, if limit is positive.
func stubResults(span []message.Message, limit int) []message.Message {
	span = slices.Clone(span)
	for i, m := range span {
		if limit <= 0 || !m.HasToolResults() {
			continue
		}
		parts := m.Parts()
		for j, p := range parts {
			if text := p.Text(); p.Kind() == message.KindToolResult && len(text) > limit {
				parts[j] = p.WithText(fmt.Sprintf("%s\n[cut; %d bytes in all]", prefix(text, limit), len(text)))
			}
		}
		span[i] = m.WithParts(parts...)
	}
	return span
}

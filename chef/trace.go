package chef

import (
	"slices"
	"strings"
	"sync"

	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
)

// content is the part of a phase's input or output that can reach the prompt.
type content struct {
	first, second  []message.Message
	tools          []target.Tool
	text, moreText string
}

func sameMessages(a, b []message.Message) bool { return slices.EqualFunc(a, b, message.Message.Equal) }

func (c content) equal(o content) bool {
	return c.text == o.text && c.moreText == o.moreText && slices.Equal(c.tools, o.tools) &&
		sameMessages(c.first, o.first) && sameMessages(c.second, o.second)
}

func (c content) has(m message.Message) bool {
	same := func(o message.Message) bool { return o.Digest() == m.Digest() }
	return slices.ContainsFunc(c.first, same) || slices.ContainsFunc(c.second, same)
}

// tracer notes who changed the request, so that a prefix break can name them.
type tracer struct {
	mu      sync.Mutex
	seen    content
	changes []change
}

type change struct {
	by            *registration
	before, after content
}

// trace notes content as it crosses a middleware's edge: into it when from is
// nil, and otherwise out of it.
func (r *run) trace(from *registration, c content) {
	if r == nil {
		return
	}
	r.tracer.mu.Lock()
	before := r.tracer.seen
	r.tracer.seen = c
	r.tracer.mu.Unlock()
	if from != nil {
		r.tracer.compare(from, before, c)
	}
}

func (t *tracer) compare(by *registration, before, after content) {
	if before.equal(after) {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.changes = append(t.changes, change{by, before, after})
}

// blame names those whose change passes the test.
func (t *tracer) blame(test func(change) bool) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var names []string
	for _, c := range t.changes {
		if test(c) && !slices.Contains(names, c.by.String()) {
			names = append(names, c.by.String())
		}
	}
	return strings.Join(names, ", ")
}

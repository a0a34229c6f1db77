package pipeline

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// UnmarshalYAML keeps the scalar's line.
func (w *Word) UnmarshalYAML(n *yaml.Node) error {
	w.Line = n.Line
	return n.Decode(&w.Text)
}

// Parse reads a spec and checks all that needs no Go types. Every error names
// its line.
func Parse(data []byte) (*Spec, error) {
	dec := yaml.NewDecoder(bytes.NewReader(data))
	dec.KnownFields(true)
	var s Spec
	if err := dec.Decode(&s); errors.Is(err, io.EOF) {
		return nil, errors.New("line 1: the spec is empty")
	} else if err != nil {
		return nil, err
	}
	c := checker{goNames: map[string]Word{}}
	c.spec(&s)
	if err := errors.Join(c.errs...); err != nil {
		return nil, err
	}
	return &s, nil
}

var (
	hookName  = regexp.MustCompile(`^[a-z][a-z0-9]*([-:][a-z][a-z0-9]*)*$`)
	fieldName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*$`)
)

type checker struct {
	errs    []error
	goNames map[string]Word
}

func (c *checker) fail(at Word, format string, args ...any) {
	c.errs = append(c.errs, at.Errorf(format, args...))
}

func (c *checker) spec(s *Spec) {
	if len(s.Phases) == 0 {
		c.fail(Word{Line: 1}, "the spec declares no phases")
	}
	phases := map[string]Word{}
	for i, p := range s.Phases {
		c.decl(fmt.Sprintf("phases[%d]", i), p.Decl, hookName, phases)
		c.fields(p.Name, p.Input)
		c.fields(p.Name, p.Output)
	}
	for i, slot := range s.Slots {
		c.decl(fmt.Sprintf("slots[%d]", i), slot.Decl, hookName, c.goNames)
		c.fields(slot.Name, slot.Fields)
		c.slot(s, slot)
	}
	for i, e := range s.Events {
		c.decl(fmt.Sprintf("events[%d]", i), e.Decl, hookName, c.goNames)
		c.fields(e.Name, e.Fields)
	}
	aliases := map[string]Word{}
	for i, a := range s.Aliases {
		c.decl(fmt.Sprintf("aliases[%d]", i), a.Decl, fieldName, aliases)
		switch slot, ok := s.Slot(a.Slot.Text); {
		case !ok:
			c.fail(or(a.Slot, a.Name), "alias %s is of no slot: %q is not declared", a.Name.Text, a.Slot.Text)
		case a.Result.Text != "" && slot.Kind.Text != Observe:
			c.fail(a.Result, "alias %s: result needs a slot of kind observe", a.Name.Text)
		}
	}
}

func (c *checker) slot(s *Spec, slot Slot) {
	name := slot.Name.Text
	if !slices.ContainsFunc(s.Phases, func(p Phase) bool { return p.Name.Text == slot.Phase.Text }) {
		c.fail(or(slot.Phase, slot.Name), "slot %s: unknown phase %q", name, slot.Phase.Text)
	}
	switch slot.Kind.Text {
	case Observe, Veto:
		if slot.Value.Text != "" {
			c.fail(slot.Value, "slot %s: only a chain has a value", name)
		}
	case Chain:
		if slot.Value.Text == "" || len(slot.Fields) > 0 {
			c.fail(slot.Kind, "slot %s: a chain has a value and no fields", name)
		}
	default:
		c.fail(or(slot.Kind, slot.Name), "slot %s: unknown kind %q; use observe, veto or chain", name, slot.Kind.Text)
	}
}

func (c *checker) decl(where string, d Decl, pattern *regexp.Regexp, seen map[string]Word) {
	if d.Name.Line == 0 {
		c.errs = append(c.errs, fmt.Errorf("%s has no name", where))
		return
	}
	if !pattern.MatchString(d.Name.Text) {
		c.fail(d.Name, "name %q does not match %s", d.Name.Text, pattern)
		return
	}
	if first, dup := seen[d.GoName()]; dup {
		c.fail(d.Name, "duplicate name %q; line %d has %q", d.Name.Text, first.Line, first.Text)
	}
	seen[d.GoName()] = d.Name
	if strings.TrimSpace(d.Doc) == "" {
		c.fail(d.Name, "%s has no doc", d.Name.Text)
	}
}

func (c *checker) fields(owner Word, fields []Field) {
	seen := map[string]Word{}
	for i, f := range fields {
		c.decl(fmt.Sprintf("line %d: field %d of %s", owner.Line, i+1, owner.Text), f.Decl, fieldName, seen)
		if f.Type.Text == "" {
			c.fail(or(f.Name, owner), "field %s has no type", f.Name.Text)
		}
	}
}

// or gives the place of a key that may be missing.
func or(w, parent Word) Word {
	if w.Line == 0 {
		return parent
	}
	return w
}

// Package schema checks and rewrites JSON Schemas for the providers' subsets.
// It keeps the order of properties, which models follow.
package schema

import (
	"slices"
	"strings"

	"github.com/contextchef/contextchef/adapters/internal/jsonx"
)

// Empty is the schema of a tool that takes no arguments.
const Empty = `{"type":"object","properties":{}}`

var combinators = []string{"allOf", "anyOf", "oneOf"}

// rewrite applies edit to each schema in raw, innermost first. It tells a
// keyword from a property of the same name.
func rewrite(raw string, edit func(*jsonx.Object)) string {
	if jsonx.IsList(raw) {
		list := jsonx.Elements(raw)
		for i, e := range list {
			list[i] = rewrite(e, edit)
		}
		return jsonx.List(list...)
	}
	if !jsonx.IsObject(raw) {
		return raw
	}
	o := jsonx.Members(raw)
	for i, m := range o {
		switch m.Key {
		case "items", "prefixItems", "additionalProperties", "not", "allOf", "anyOf", "any_of", "oneOf":
			o[i].Raw = rewrite(m.Raw, edit)
		case "properties", "patternProperties", "$defs", "definitions":
			if named := jsonx.Members(m.Raw); len(named) > 0 {
				for k, n := range named {
					named[k].Raw = rewrite(n.Raw, edit)
				}
				o[i].Raw = named.String()
			}
		}
	}
	edit(&o)
	return o.String()
}

// find returns the first fault that check names in any schema of raw, or "".
func find(raw string, check func(jsonx.Object) string) (fault string) {
	rewrite(raw, func(o *jsonx.Object) {
		if fault == "" {
			fault = check(*o)
		}
	})
	return fault
}

func isObject(o jsonx.Object) bool {
	return strings.Contains(o.Get("type"), `"object"`) || o.Get("type") == "" && o.Get("properties") != ""
}

// RootFault says why raw is not a plain object schema, or returns "".
func RootFault(raw string) string {
	o := jsonx.Members(raw)
	for _, key := range combinators {
		if o.Get(key) != "" {
			return "the schema has " + key + " at its root"
		}
	}
	if o.Text("type") != "object" {
		return `the schema's root is not of type "object"`
	}
	return ""
}

// ObjectRoot returns raw with a plain object at its root. The properties of
// alternatives are pooled, so the result accepts all that raw did.
func ObjectRoot(raw string) string {
	root := jsonx.Members(raw)
	if t := root.Text("type"); t != "" && t != "object" {
		return `{"type":"object","properties":{"input":` + raw + `},"required":["input"]}`
	}
	p := pool{refs: newRefs(raw), variants: map[string][]string{}, seen: map[[2]string]bool{}}
	p.add(root, true)
	for _, key := range append([]string{"$ref", "type"}, combinators...) {
		root.Take(key)
	}
	var properties jsonx.Object
	for _, name := range p.names {
		property := p.variants[name][0]
		if len(p.variants[name]) > 1 {
			property = jsonx.Pair("anyOf", jsonx.List(p.variants[name]...))
		}
		properties = append(properties, jsonx.Member{Key: name, Raw: property})
	}
	root.Set("properties", properties.String())
	if len(p.required) > 0 {
		root.Set("required", jsonx.List(p.required...))
	}
	return append(jsonx.Object{{Key: "type", Raw: `"object"`}}, root...).String()
}

type pool struct {
	refs            *refs
	names, required []string
	variants        map[string][]string
	seen            map[[2]string]bool
}

// first reports whether this is the first time that a keyword has the value.
func (p *pool) first(keyword, value string) bool {
	key := [2]string{keyword, value}
	seen := p.seen[key]
	p.seen[key] = true
	return !seen
}

func (p *pool) add(o jsonx.Object, binding bool) {
	for _, m := range jsonx.Members(o.Get("properties")) {
		if p.variants[m.Key] == nil {
			p.names = append(p.names, m.Key)
		}
		if !slices.Contains(p.variants[m.Key], m.Raw) {
			p.variants[m.Key] = append(p.variants[m.Key], m.Raw)
		}
	}
	for _, name := range jsonx.Elements(o.Get("required")) {
		if binding && p.first("required", name) {
			p.required = append(p.required, name)
		}
	}
	if ref := o.Text("$ref"); strings.HasPrefix(ref, "#/") && p.first("$ref", ref) {
		p.add(jsonx.Members(p.refs.resolve(ref)), binding)
	}
	for _, key := range combinators {
		for _, branch := range jsonx.Elements(o.Get(key)) {
			p.add(jsonx.Members(branch), binding && key == "allOf")
		}
	}
}

// refs follows the references within one schema, reading each object once.
type refs struct {
	raw  string
	kids map[string]*refs
}

func newRefs(raw string) *refs { return &refs{raw: raw} }

var unescape = strings.NewReplacer("~1", "/", "~0", "~")

// resolve returns the schema that a reference such as "#/$defs/a" points at, or "".
func (r *refs) resolve(ref string) string {
	for _, key := range strings.Split(ref, "/")[1:] {
		if r.kids == nil {
			r.kids = map[string]*refs{}
			for _, m := range jsonx.Members(r.raw) {
				r.kids[m.Key] = newRefs(m.Raw)
			}
		}
		if r = r.kids[unescape.Replace(key)]; r == nil {
			return ""
		}
	}
	return r.raw
}

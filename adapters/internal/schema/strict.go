package schema

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/contextchef/contextchef/adapters/internal/jsonx"
)

const notClosed = "an object lacks additionalProperties: false"

func open(o jsonx.Object) bool { return isObject(o) && o.Get("additionalProperties") != "false" }

// OpenAIFault says why OpenAI cannot enforce raw, or returns "".
func OpenAIFault(raw string) string {
	if fault := RootFault(raw); fault != "" {
		return fault
	}
	if fault := tooLarge(raw); fault != "" {
		return fault
	}
	return find(raw, func(o jsonx.Object) string {
		if open(o) {
			return notClosed
		}
		if o.Get("oneOf")+o.Get("allOf") != "" {
			return "the schema uses oneOf or allOf"
		}
		required := map[string]bool{}
		for _, name := range jsonx.Elements(o.Get("required")) {
			required[jsonx.Text(name)] = true
		}
		for _, m := range jsonx.Members(o.Get("properties")) {
			if !required[m.Key] {
				return "property " + jsonx.Quote(m.Key) + " is not required"
			}
		}
		return ""
	})
}

// tooLarge names the limit on strict schemas of OpenAI's that raw is past, or returns "".
func tooLarge(raw string) string {
	var properties, values, characters int
	find(raw, func(o jsonx.Object) string {
		named, enum := jsonx.Members(o.Get("properties")), jsonx.Elements(o.Get("enum"))
		properties, values = properties+len(named), values+len(enum)
		for _, m := range append(named, jsonx.Members(o.Get("$defs"))...) {
			characters += utf8.RuneCountInString(m.Key)
		}
		for _, value := range append(enum, o.Get("const")) {
			characters += utf8.RuneCountInString(jsonx.Text(value))
		}
		return ""
	})
	switch {
	case properties > 5000:
		return "the schema has more than 5,000 properties"
	case values > 1000:
		return "the schema has more than 1,000 enum values"
	case characters > 120_000:
		return "the schema's names and values have more than 120,000 characters"
	case levels(raw) > 10:
		return "the schema's objects are nested more than 10 deep"
	}
	return ""
}

// levels returns how deep the objects of raw are nested.
func levels(raw string) (deepest int) {
	o := jsonx.Members(raw)
	if o == nil {
		return 0
	}
	for _, m := range jsonx.Members(o.Get("properties")) {
		deepest = max(deepest, 1+levels(m.Raw))
	}
	for _, inner := range append(jsonx.Elements(o.Get("anyOf")), o.Get("items")) {
		deepest = max(deepest, levels(inner))
	}
	return deepest
}

var anthropicFormats = strings.Fields("date-time time date duration email hostname uri ipv4 ipv6 uuid")

func anthropicRefuses(m jsonx.Member) bool {
	switch m.Key {
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "maxItems", "uniqueItems":
		return true
	case "minItems":
		return jsonx.Int(m.Raw) > 1
	case "format":
		return !slices.Contains(anthropicFormats, jsonx.Text(m.Raw))
	}
	return false
}

// crowdedRef reports whether a reference has siblings other than the
// definitions that it points into.
func crowdedRef(o jsonx.Object) bool {
	return o.Get("$ref") != "" && slices.ContainsFunc(o, func(m jsonx.Member) bool {
		return m.Key != "$ref" && m.Key != "$defs" && m.Key != "definitions"
	})
}

// AnthropicFault says why Anthropic cannot enforce raw, or returns "".
func AnthropicFault(raw string) string {
	if Recursive(raw) {
		return "the schema is recursive"
	}
	return find(raw, func(o jsonx.Object) string {
		if open(o) {
			return notClosed
		}
		if crowdedRef(o) {
			return "a $ref does not stand alone"
		}
		for _, m := range o {
			if m.Key == "oneOf" || anthropicRefuses(m) {
				return "the schema uses " + m.Key
			}
		}
		return ""
	})
}

// ForAnthropic closes the objects of raw, and moves each constraint that
// Anthropic cannot enforce into the description, where the model still reads it.
func ForAnthropic(raw string) string {
	return rewrite(raw, func(o *jsonx.Object) {
		var moved jsonx.Object
		*o = slices.DeleteFunc(*o, func(m jsonx.Member) bool {
			if anthropicRefuses(m) {
				moved = append(moved, m)
			}
			return anthropicRefuses(m)
		})
		if len(moved) > 0 {
			o.Set("description", jsonx.Quote(strings.TrimSpace(o.Text("description")+" "+moved.String())))
		}
		if branches := o.Take("oneOf"); branches != "" {
			o.Set("anyOf", branches)
		}
		if crowdedRef(*o) {
			o.Set("anyOf", jsonx.List(jsonx.Pair("$ref", o.Take("$ref"))))
		}
		if open(*o) {
			o.Set("additionalProperties", "false")
		}
	})
}

// Recursive reports whether a reference in raw leads back to itself.
func Recursive(raw string) bool {
	if !strings.Contains(raw, `"$ref"`) {
		return false
	}
	const visiting, done = 1, 2
	state, root := map[string]int{}, newRefs(raw)
	var visit func(ref string) bool
	visit = func(ref string) bool {
		if state[ref] != 0 {
			return state[ref] == visiting
		}
		state[ref] = visiting
		fault := find(root.resolve(ref), func(o jsonx.Object) string {
			if next := o.Text("$ref"); strings.HasPrefix(next, "#") && visit(next) {
				return next
			}
			return ""
		})
		state[ref] = done
		return fault != ""
	}
	return visit("#")
}

package schema

import (
	"slices"
	"strings"

	"github.com/contextchef/contextchef/adapters/internal/jsonx"
)

// geminiKeywords is keyed without case or underscores, as Gemini takes two spellings.
var geminiKeywords = func() map[string]string {
	keywords := map[string]string{}
	for _, k := range strings.Fields(`type format title description nullable default example enum items
		properties required propertyOrdering anyOf pattern minimum maximum minItems maxItems minLength
		maxLength minProperties maxProperties`) {
		keywords[strings.ToLower(k)] = k
	}
	return keywords
}()

func geminiKeyword(key string) string {
	return geminiKeywords[strings.ToLower(strings.ReplaceAll(key, "_", ""))]
}

// GeminiFault says why raw is outside the OpenAPI subset of Gemini's
// "parameters" and "responseSchema", or returns "".
func GeminiFault(raw string) string {
	return find(raw, func(o jsonx.Object) string {
		for _, m := range o {
			if geminiKeyword(m.Key) == "" {
				return "the schema uses " + m.Key
			}
		}
		if jsonx.IsList(o.Get("type")) {
			return "the schema has a list of types"
		}
		filled := len(jsonx.Members(o.Get("properties")))+len(jsonx.Elements(o.Get("required"))) > 0
		if t := strings.ToLower(o.Text("type")); filled && t != "" && t != "object" {
			return "a schema of type " + t + " has properties or required"
		}
		return ""
	})
}

// FromGemini turns Gemini's OpenAPI subset into JSON Schema.
func FromGemini(raw string) string {
	return rewrite(raw, func(o *jsonx.Object) {
		for i, m := range *o {
			key := geminiKeyword(m.Key)
			if key == "" {
				continue
			}
			(*o)[i].Key = key
			// Protocol buffers write 64-bit integers as strings.
			bound := strings.HasPrefix(key, "min") || strings.HasPrefix(key, "max")
			if text := jsonx.Text(m.Raw); bound && (text == "0" || jsonx.Int(text) > 0 && jsonx.Valid(text)) {
				(*o)[i].Raw = text
			}
		}
		*o = slices.DeleteFunc(*o, func(m jsonx.Member) bool {
			return m.Key == "propertyOrdering" || m.Raw == "null" && m.Key != "default" && m.Key != "const"
		})
		nullable := o.Take("nullable") == "true"
		if t := strings.ToLower(o.Text("type")); t != "" {
			o.Set("type", jsonx.Quote(t))
			if nullable && t != "null" {
				o.Set("type", jsonx.List(jsonx.Quote(t), `"null"`))
			}
		}
	})
}

// WithoutDialect returns raw without the keyword "$schema", which Gemini refuses.
func WithoutDialect(raw string) string {
	return rewrite(raw, func(o *jsonx.Object) { o.Take("$schema") })
}

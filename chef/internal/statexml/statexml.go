// Package statexml writes a JSON value as the dynamic state's block.
package statexml

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/contextchef/contextchef/internal/block"
)

// Block returns the block for a valid JSON value. Keys keep their order and
// numbers their spelling.
func Block(state []byte) string {
	var b strings.Builder
	if v := gjson.ParseBytes(state); v.IsObject() || v.IsArray() {
		children(&b, v)
	} else {
		b.WriteString(text(v))
	}
	return block.Nest(block.State, strings.TrimSuffix(b.String(), "\n"))
}

var elementName = regexp.MustCompile(`^[\p{L}_][\p{L}\p{M}\p{Nd}_.-]*$`)

func children(b *strings.Builder, parent gjson.Result) {
	parent.ForEach(func(key, v gjson.Result) bool {
		name, attrs := "item", ""
		if parent.IsObject() {
			if name = key.Str; !elementName.MatchString(name) || block.Escape("<"+name) != "<"+name {
				name, attrs = "entry", ` key="`+block.Attr(key.Str)+`"`
			}
		}
		b.WriteString("<" + name + attrs)
		switch nested := v.IsObject() || v.IsArray(); {
		case v.Type == gjson.Null:
			b.WriteString(` null="true"/>` + "\n")
		case nested && strings.TrimSpace(v.Raw[1:len(v.Raw)-1]) != "":
			b.WriteString(">\n")
			children(b, v)
			b.WriteString("</" + name + ">\n")
		case nested:
			b.WriteString(` empty="true"/>` + "\n")
		default:
			b.WriteString(">" + text(v) + "</" + name + ">\n")
		}
		return true
	})
}

// text uses CDATA where entities would make code hard to read.
func text(v gjson.Result) string {
	switch {
	case v.Type != gjson.String:
		return v.Raw
	case !strings.ContainsAny(v.Str, "<&") && !strings.Contains(v.Str, "]]>"):
		return v.Str
	}
	return "<![CDATA[" + strings.ReplaceAll(block.Escape(v.Str), "]]>", "]]]]><![CDATA[>") + "]]>"
}

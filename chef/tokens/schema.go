package tokens

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
)

// maxDepth is where a schema stops being rewritten and is counted as it stands,
// which bounds the work on a hostile one.
const maxDepth = 32

// spelling is a way to write JSON. Providers write schemas afresh, so the
// caller's indentation and escapes cost nothing.
type spelling struct {
	comma, colon string
	// bare leaves out the constraints that OpenAI enforces without showing them.
	bare bool
}

var (
	compact   = spelling{comma: ",", colon: ":"}
	spaced    = spelling{comma: ", ", colon: ": "}
	shapeOnly = spelling{comma: ",", colon: ":", bare: true}
)

func respell(schema message.JSON, s spelling) string {
	var b strings.Builder
	s.write(&b, gjson.Parse(string(schema)), 0)
	return b.String()
}

func (s spelling) write(b *strings.Builder, v gjson.Result, depth int) {
	if v.Type == gjson.String {
		b.WriteString(`"` + v.Str + `"`)
		return
	}
	if v.Type != gjson.JSON || depth > maxDepth {
		b.WriteString(v.Raw)
		return
	}
	brackets, comma := "[]", ""
	if v.IsObject() {
		brackets = "{}"
	}
	b.WriteByte(brackets[0])
	for key, value := range v.ForEach {
		if s.bare && (key.Str == "required" && value.IsArray() || key.Str == "additionalProperties" && value.IsBool()) {
			continue
		}
		b.WriteString(comma)
		if v.IsObject() {
			b.WriteString(`"` + key.Str + `"` + s.colon)
		}
		s.write(b, value, depth+1)
		comma = s.comma
	}
	b.WriteByte(brackets[1])
}

// declaration returns a tool as the TypeScript type that OpenAI models read.
func declaration(t *target.Tool) string {
	d := declarer{root: gjson.Parse(string(t.Schema)), seen: map[string]bool{}}
	d.comment(t.Description)
	d.WriteString("type " + t.Name + " = (")
	if len(d.root.Get("properties").Map()) > 0 || d.root.Get("[$ref,anyOf,oneOf,allOf].#").Int() > 0 {
		d.WriteString("_: ")
		d.typeOf(d.root, 0)
	}
	d.WriteString(") => any;\n\n")
	return d.String()
}

type declarer struct {
	strings.Builder
	root gjson.Result
	// seen holds the references already written out, as one may contain itself.
	seen map[string]bool
}

func (d *declarer) comment(text string) {
	for line := range strings.Lines(text) {
		d.WriteString("// " + strings.TrimSuffix(line, "\n") + "\n")
	}
}

func (d *declarer) typeOf(schema gjson.Result, depth int) {
	if depth > maxDepth {
		d.WriteString(schema.Raw)
		return
	}
	keys := schema.Map()
	if ref := keys["$ref"].Str; ref != "" && !d.seen[ref] {
		d.seen[ref] = true
		d.typeOf(d.resolve(ref), depth+1)
		return
	}
	for _, key := range []string{"anyOf", "oneOf", "allOf"} {
		if keys[key].IsArray() {
			d.union(keys[key], func(v gjson.Result) {
				d.comment(v.Get("description").Str)
				d.typeOf(v, depth+1)
			})
			return
		}
	}
	for _, key := range []string{"enum", "const"} {
		if keys[key].Exists() {
			d.union(keys[key], func(v gjson.Result) { compact.write(&d.Builder, v, depth) })
			return
		}
	}
	switch {
	case len(keys["properties"].Map()) > 0:
		d.object(keys["properties"], keys["required"], depth)
	case keys["items"].Exists():
		d.typeOf(keys["items"], depth+1)
		d.WriteString("[]")
	case keys["type"].Exists():
		d.union(keys["type"], func(v gjson.Result) { d.WriteString(v.Str) })
	default:
		d.WriteString("any")
	}
}

func (d *declarer) resolve(ref string) gjson.Result {
	v := d.root
	for _, key := range strings.Split(ref, "/")[1:] {
		v = v.Get(gjson.Escape(key))
	}
	return v
}

func (d *declarer) union(members gjson.Result, write func(gjson.Result)) {
	for i, v := range members.Array() {
		if i > 0 {
			d.WriteString(" | ")
		}
		write(v)
	}
}

func (d *declarer) object(properties, required gjson.Result, depth int) {
	needed := map[string]bool{}
	for _, name := range required.Array() {
		needed[name.Str] = true
	}
	d.WriteString("{\n")
	for name, schema := range properties.ForEach {
		d.comment(schema.Get("description").Str)
		d.WriteString(name.Str)
		if !needed[name.Str] {
			d.WriteByte('?')
		}
		d.WriteString(": ")
		d.typeOf(schema, depth+1)
		d.WriteByte(',')
		if value := schema.Get("default"); value.Type != gjson.Null {
			d.WriteString(" // default: " + value.String())
		}
		d.WriteByte('\n')
	}
	d.WriteByte('}')
}

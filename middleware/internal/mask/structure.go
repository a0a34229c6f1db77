package mask

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/contextchef/contextchef/internal/limits"
)

// Members masks the values that stand directly behind one of the keys, at any depth.
// Text that is not JSON comes back as it is.
func (m Mask) Members(text string, keys ...string) string {
	if !isStructure(text) {
		return text
	}
	return m.json(text, func(before string) bool { return slices.Contains(keys, gjson.Parse(before).Str) })
}

func isStructure(text string) bool {
	t := strings.TrimSpace(text)
	return t != "" && (t[0] == '{' || t[0] == '[') && json.Valid([]byte(text))
}

// json masks the keys, strings and numbers of valid JSON, or those that only picks
// by the key before them. All else keeps its bytes.
func (m Mask) json(text string, only func(before string) bool) string {
	var b strings.Builder
	done, key := 0, -1
	for at := 0; at < len(text); {
		var end int
		var value, quote string
		switch c := text[at]; {
		case c == '"':
			end, quote = limits.StringEnd(text, at), `"`
			value = gjson.Parse(text[at:end]).Str
		case c == '-' || '0' <= c && c <= '9':
			end = at + strings.IndexAny(text[at:], ",]} \t\r\n")
			value = text[at:end]
		default:
			if c == ',' || c == '{' || c == '[' {
				key = -1
			}
			at++
			continue
		}
		before := ""
		if key >= 0 {
			before = text[key:at] + quote
		}
		masked := value
		if only == nil || only(before) {
			masked = m.value(before, value, quote)
		}
		if masked != value {
			b.WriteString(text[done:at])
			b.WriteString(quoted(masked))
			done = end
		}
		key, at = at, end // only a key has another token before the next comma
	}
	if done == 0 {
		return text
	}
	return b.String() + text[done:]
}

func quoted(s string) string {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(s) // a string always encodes
	return strings.TrimSuffix(b.String(), "\n")
}

var xmlToken = regexp.MustCompile(`<!\[CDATA\[(?s:.*?)\]\]>|<[^<>]*>|[^<]+`)

// XML masks each text and the inside of each tag on its own, so that no match
// swallows markup.
func (m Mask) XML(text string) string {
	tag, closing := "", ""
	return xmlToken.ReplaceAllStringFunc(text, func(token string) string {
		if inner, ok := strings.CutPrefix(token, "<![CDATA["); ok && strings.HasSuffix(inner, "]]>") {
			return "<![CDATA[" + m.value(tag, strings.TrimSuffix(inner, "]]>"), closing) + "]]>"
		}
		if token[0] != '<' {
			return m.value(tag, token, closing)
		}
		tag, closing = token, "</"+token[1:]
		return "<" + m.value("", token[1:len(token)-1], "") + ">"
	})
}

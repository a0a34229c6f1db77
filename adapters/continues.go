package adapters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/contextchef/contextchef/adapters/internal/jsonx"
	"github.com/contextchef/contextchef/adapters/internal/wire"
)

// PrefixError says where a request stops repeating the one before it.
type PrefixError struct {
	_ struct{}
	// Path is the first difference, as a JSON path in the earlier body. Content
	// that is a string counts as a list of one text.
	Path string
	// Prev and Next are the start of the JSON at Path in each body, or empty
	// where there is none.
	Prev, Next string
}

// Error gives the path and both values.
func (e *PrefixError) Error() string {
	return fmt.Sprintf("the request does not continue the previous one at %s: %s became %s",
		e.Path, cmp.Or(e.Prev, "nothing"), cmp.Or(e.Next, "nothing"))
}

// Continues returns nil if the body next repeats the body prev as its prefix,
// as prompt caches and signed thinking need: the same tools and system prompt,
// and the same messages, of which the last may have gained content. It ignores
// cache markers, other parameters, and whether text is spelt as a string or as a
// list. The error for a difference is a [*PrefixError].
func Continues(prev, next []byte) error {
	a, err := prompt(prev)
	if err != nil {
		return fmt.Errorf("the previous request: %w", err)
	}
	b, err := prompt(next)
	if err != nil {
		return fmt.Errorf("the next request: %w", err)
	}
	for _, key := range []string{"tools", "system", "instructions", "systemInstruction", "system_instruction", "cachedContent"} {
		if e := differ(key, key, a.Get(key), b.Get(key), false); e != nil {
			return e
		}
	}
	for _, key := range []string{"messages", "input", "contents"} {
		if e := differ(key, key, a.Get(key), b.Get(key), true); e != nil {
			return e
		}
	}
	return nil
}

func prompt(body []byte) (jsonx.Object, error) {
	raw, err := jsonx.Parse(body)
	if err != nil {
		return nil, err
	}
	if _, err := detect(raw); err != nil {
		return nil, err
	}
	if jsonx.IsList(raw) {
		raw = jsonx.Pair("messages", raw)
	}
	o := jsonx.Members(jsonx.Compact(raw))
	if input := o.Get("input"); jsonx.IsString(input) {
		o.Set("input", `[{"role":"user","content":`+input+`}]`)
	}
	return o, nil
}

// structural holds the keys under which the provider's own structure goes on.
// Under any other is the user's JSON, where even the order of keys is part of
// the prompt and "cache_control" is just a name.
var structural = []string{"tools", "system", "messages", "contents", "content", "output", "parts", "systemInstruction", "function", "tool_calls", "source"}

// differ compares the values at key. If grows is set, b may go on after a ends.
func differ(path, key, a, b string, grows bool) *PrefixError {
	if a == b {
		return nil
	}
	ours := path == key || slices.Contains(structural, key)
	if ours && jsonx.IsString(a) != jsonx.IsString(b) {
		a, b = asBlocks(a, b), asBlocks(b, a)
	}
	switch {
	case jsonx.IsString(a) && jsonx.IsString(b) && jsonx.Text(a) == jsonx.Text(b), jsonx.Absent(a) && jsonx.Absent(b):
		return nil
	case jsonx.IsList(a) && jsonx.IsList(b):
		as, bs := jsonx.Elements(a), jsonx.Elements(b)
		n := max(len(as), len(bs))
		if grows {
			n = len(as)
		}
		for i := range n {
			if i == len(as) || i == len(bs) {
				return &PrefixError{Path: wire.Index(path, i), Prev: excerpt(append(as, "")[i]), Next: excerpt(append(bs, "")[i])}
			}
			// Only the last message can grow, and only in its number of blocks.
			if e := differItem(wire.Index(path, i), as[i], bs[i], ours, grows && path == key && i == n-1); e != nil {
				return e
			}
		}
		return nil
	case jsonx.IsObject(a) && jsonx.IsObject(b):
		return differItem(path, a, b, ours, false)
	}
	return &PrefixError{Path: path, Prev: excerpt(a), Next: excerpt(b)}
}

func differItem(path, a, b string, ours, grows bool) *PrefixError {
	if a == b || !jsonx.IsObject(a) || !jsonx.IsObject(b) {
		return differ(path, "", a, b, false)
	}
	as, bs := jsonx.Members(a), jsonx.Members(b)
	if ours {
		for _, o := range []*jsonx.Object{&as, &bs} {
			o.Take("cache_control")
			o.Take("prompt_cache_breakpoint")
			*o = slices.DeleteFunc(*o, func(m jsonx.Member) bool { return m.Raw == "null" })
			o.Sort()
		}
	}
	for i := range max(len(as), len(bs)) {
		if i == len(as) || i == len(bs) || as[i].Key != bs[i].Key {
			return &PrefixError{Path: path, Prev: excerpt(a), Next: excerpt(b)}
		}
		key := as[i].Key
		at := wire.Path(path, key)
		if !ours {
			key = ""
		}
		if e := differ(at, key, as[i].Raw, bs[i].Raw, grows && (key == "content" || key == "parts")); e != nil {
			return e
		}
	}
	return nil
}

// asBlocks spells a string as a list of one text, of the type that other uses.
func asBlocks(raw, other string) string {
	blocks := jsonx.Elements(other)
	if !jsonx.IsString(raw) || len(blocks) == 0 {
		return raw
	}
	kind := jsonx.GetText(blocks[0], "type")
	if !strings.HasSuffix(kind, "text") {
		kind = "text"
	}
	return `[{"type":` + jsonx.Quote(kind) + `,"text":` + raw + `}]`
}

func excerpt(raw string) string {
	if len(raw) > 120 {
		return strings.ToValidUTF8(raw[:120], "") + "…"
	}
	return raw
}

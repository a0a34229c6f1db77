package wire

import (
	"strings"
	"unicode"

	"github.com/contextchef/contextchef/adapters/internal/bounded"
	"github.com/contextchef/contextchef/adapters/internal/jsonx"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
	"github.com/contextchef/contextchef/internal/limits"
)

const (
	// Alone flags the message that stood in place of the conversation's array.
	Alone = "alone"
	// HadTools flags the settings of a request that came with tools.
	HadTools = "with-tools"
)

type decodeKey struct {
	dialect *Dialect
	loose   bool
	raw     string
}

// decoded gives a client that resends its history the same Message values, and
// with them all that was remembered about each.
var decoded = bounded.Cache[decodeKey, message.Message]{Limit: 16 << 20}

// Decode reads a request body or a bare array of messages, which is valid JSON.
func (d *Dialect) Decode(raw string) (target.Request, error) {
	if jsonx.IsList(raw) {
		msgs, err := d.messages(nil, "", raw, true)
		return target.Request{Messages: msgs}, err
	}
	r := NewReader(d.Format, "", raw)
	if r.Err() != nil {
		return target.Request{}, r.Err()
	}
	// Only Responses can do without a conversation, or spell it as a string.
	var list string
	alone := jsonx.IsObject(r.Peek(d.MessagesKey))
	switch content := r.Peek(d.MessagesKey); {
	case d.InRun != nil && jsonx.IsString(content):
		r.Drop(d.MessagesKey)
		list, alone = `[{"role":"user","content":`+content+`}]`, true
	case jsonx.Absent(content) && (d.InRun == nil || r.Peek("messages")+r.Peek("contents") != ""):
		r.Want(d.MessagesKey, "an array", content)
	default:
		list = r.list(d.MessagesKey)
	}
	// The head is copied so that what is kept of it does not keep the whole body.
	for i, m := range r.left {
		r.left[i].Raw = strings.Clone(jsonx.Compact(m.Raw))
	}
	req := d.ReadHead(r)
	if len(req.Tools) > 0 {
		r.Mark(HadTools)
	}
	req.Settings.Origin = r.Origin()
	if r.Err() != nil {
		return target.Request{}, r.Err()
	}
	var err error
	if req.Messages, err = d.messages(req.Messages, d.MessagesKey, list, false); err != nil {
		return target.Request{}, err
	}
	if alone {
		last := &req.Messages[len(req.Messages)-1]
		*last = last.WithOrigin(WithFlag(last.Origin(), Alone))
	}
	return req, nil
}

// span is the place of a message's items in an array, and the first one's index.
type span struct{ index, start, end int }

func (d *Dialect) messages(out []message.Message, path, list string, loose bool) ([]message.Message, error) {
	var spans []span
	index, running := 0, false
	for start, end := range jsonx.Values(list) {
		inRun := d.InRun != nil && d.InRun(list[start:end])
		if inRun && running {
			spans[len(spans)-1].end = end
		} else {
			spans = append(spans, span{index, start, end})
		}
		index, running = index+1, inRun
		if err := limits.CheckMessages(index); err != nil {
			return nil, err
		}
	}
	out = append(make([]message.Message, 0, len(out)+len(spans)), out...)
	for _, s := range spans {
		key := decodeKey{d, loose, list[s.start:s.end]}
		m, ok := decoded.Get(key)
		if !ok {
			items := "[" + key.raw + "]"
			var err error
			if m, err = d.message(path, s.index, jsonx.Compact(items), loose); err != nil {
				return nil, err
			}
			key.raw = items[1 : len(items)-1]
			decoded.Put(key, m, len(items))
		}
		out = append(out, m)
	}
	return out, nil
}

func (d *Dialect) message(path string, index int, items string, loose bool) (message.Message, error) {
	root := NewReader(d.Format, "", "{}")
	var readers []*Reader
	for i, item := range jsonx.Elements(items) {
		readers = append(readers, root.Other(Index(path, index+i), item))
		if loose {
			readers[i].Mark(Loose)
		}
	}
	m := d.ReadMessage(readers)
	return m, root.Err()
}

// RoleError is for a role that the format does not have.
type RoleError struct{ Path, Want, Found string }

func (e *RoleError) Error() string { return e.Path + ": want " + e.Want + ", found " + e.Found }

// Role reads a message's role, given what the format's names for them mean.
func (r *Reader) Role(roles map[string]message.Role, want string) message.Role {
	raw := r.Peek("role")
	role, ok := roles[jsonx.Text(raw)]
	switch {
	case ok && (jsonx.IsString(raw) || jsonx.Absent(raw)):
	case jsonx.IsString(raw):
		r.fail(&RoleError{Path: Path(r.path, "role"), Want: want, Found: Brief(jsonx.Text(raw))})
	default:
		r.Want("role", want, raw)
	}
	return role
}

// Message returns a message with r's leftovers. One that holds only results
// gets the tool's role, whatever the format calls it.
func (r *Reader) Message(role message.Role, parts []message.Part) message.Message {
	results := 0
	for _, p := range parts {
		if p.Kind() == message.KindToolResult {
			results++
		}
	}
	if role == message.RoleUser && results > 0 && results == len(parts) {
		role = message.RoleTool
	}
	return message.New(role, parts...).WithOrigin(r.Origin())
}

// Brief quotes a user's text for a report, cut to a readable length.
func Brief(text string) string {
	if len(text) > 80 {
		text = text[:80] + "…"
	}
	return jsonx.Quote(strings.ToValidUTF8(text, ""))
}

// Blank reports whether text has nothing but white space.
func Blank(text string) bool { return TrimEnd(text) == "" }

// TrimEnd removes the white space that ends text, counting as such the
// separators U+001C to U+001F, as some languages do.
func TrimEnd(text string) string {
	return strings.TrimRightFunc(text, func(r rune) bool { return unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f })
}

var prompts = bounded.Cache[message.Digest, message.Message]{Limit: 4 << 20}

// Intern returns an equal message that was decoded before, or else m. It does
// for a system prompt what the cache of decoded messages does for the rest.
func Intern(m message.Message) message.Message {
	if known, ok := prompts.Get(m.Digest()); ok && known.Equal(m) {
		return known
	}
	size := len(m.Origin().Fields)
	for _, p := range m.Parts() {
		size += len(p.Text()) + len(p.Media().Base64) + len(p.Origin().Fields)
	}
	prompts.Put(m.Digest(), m, size)
	return m
}

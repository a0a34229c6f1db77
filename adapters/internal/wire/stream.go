package wire

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/contextchef/contextchef/adapters/internal/jsonx"
)

// ErrCutShort is for a stream that stops before its reply does.
var ErrCutShort = fmt.Errorf("the stream ended before the reply was complete: %w", io.ErrUnexpectedEOF)

// Reply reads a whole response, which is valid JSON.
func (d *Dialect) Reply(raw string) (Reply, error) {
	if err := providerError(raw); err != nil {
		return Reply{}, err
	}
	r := NewReader(d.Format, "", jsonx.Compact(raw))
	reply := d.ReadReply(r)
	return reply, r.Err()
}

// providerError returns the failure that a response or an event reports, if any.
func providerError(raw string) error {
	o := jsonx.Members(raw)
	failure := cmp.Or(o.Get("error"), jsonx.Get(o.Get("response"), "error"))
	if jsonx.Absent(failure) {
		if o.Text("type") != "error" {
			return nil
		}
		failure = raw
	}
	code := cmp.Or(jsonx.GetText(failure, "code"), jsonx.GetText(failure, "status"), jsonx.GetText(failure, "type"), "error")
	return fmt.Errorf("the provider reported %s: %s", code, cmp.Or(jsonx.GetText(failure, "message"), jsonx.Text(failure), failure))
}

// Failure returns the text of the failure that a response reports, whole or in
// one of its events, or "".
func Failure(data []byte) string {
	events, _, _ := readEvents(data)
	for _, event := range events {
		if err := providerError(event); err != nil {
			return err.Error()
		}
	}
	return ""
}

// Stream reads a streamed response.
func (d *Dialect) Stream(data []byte) (Reply, error) {
	events, whole, err := readEvents(data)
	if err != nil {
		return Reply{}, err
	}
	if whole {
		return d.Reply(events[0])
	}
	for _, event := range events {
		if err := providerError(event); err != nil {
			return Reply{}, err
		}
	}
	raw, err := d.Assemble(events)
	if err != nil {
		return Reply{}, err
	}
	return d.Reply(raw)
}

// readEvents reads server-sent events, the JSON array that Gemini sends without
// alt=sse, or the whole response with which a request that fails is answered.
func readEvents(data []byte) (events []string, whole bool, err error) {
	text, err := jsonx.FromBytes(data)
	if err != nil {
		return nil, false, err
	}
	trimmed := strings.TrimSpace(text)
	if !jsonx.IsObject(trimmed) && !jsonx.IsList(trimmed) {
		events, err = serverEvents(text)
		return events, false, err
	}
	if err := jsonx.Check(text); err != nil {
		return nil, false, err
	}
	if jsonx.IsList(trimmed) {
		return jsonx.Elements(trimmed), false, nil
	}
	return []string{trimmed}, true, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func serverEvents(text string) ([]string, error) {
	var events []string
	blocks := strings.Split(lineEnds.Replace(text), "\n\n")
	for i, block := range blocks {
		var lines []string
		for line := range strings.Lines(block) {
			if data, ok := strings.CutPrefix(line, "data:"); ok {
				lines = append(lines, data)
			}
		}
		data := strings.TrimSpace(strings.Join(lines, ""))
		if data == "" || data == "[DONE]" {
			continue
		}
		if err := jsonx.Check(data); err != nil && i == len(blocks)-1 {
			return nil, ErrCutShort
		} else if err != nil {
			return nil, fmt.Errorf("event %d: %w", len(events)+1, err)
		}
		events = append(events, data)
	}
	return events, nil
}

// Draft is an object that a stream builds up.
type Draft struct {
	members jsonx.Object
	// more holds the inside of the strings and arrays to add to each member.
	more map[string][]string
	kids map[string]*Draft
}

// Child returns the draft of the object at key.
func (d *Draft) Child(key string) *Draft {
	if d.kids == nil {
		d.kids = map[string]*Draft{}
	}
	if d.kids[key] == nil {
		d.kids[key] = new(Draft)
		d.Set(key, "{}")
	}
	return d.kids[key]
}

// Update sets each member of the object raw that is not null.
func (d *Draft) Update(raw string) {
	for _, m := range jsonx.Members(raw) {
		d.Set(m.Key, m.Raw)
	}
}

// Set gives a member a value, unless that is null.
func (d *Draft) Set(key, raw string) {
	if !jsonx.Absent(raw) {
		d.members.Set(key, raw)
		delete(d.more, key)
	}
}

// Extend adds to a string or an array, and sets any other value. Strings are
// joined as they are spelt, so a surrogate pair may be split between events.
func (d *Draft) Extend(key, raw string) {
	old := d.members.Get(key)
	if !jsonx.IsString(raw) && !jsonx.IsList(raw) || old == "" || old[0] != raw[0] {
		d.Set(key, raw)
		return
	}
	if d.more == nil {
		d.more = map[string][]string{}
	}
	d.more[key] = append(d.more[key], raw[1:len(raw)-1])
}

// Object returns the members as they now stand.
func (d *Draft) Object() jsonx.Object {
	o := slices.Clone(d.members)
	for i, m := range o {
		if kid := d.kids[m.Key]; kid != nil {
			o[i].Raw = kid.Object().String()
		} else if more := d.more[m.Key]; more != nil {
			inside := append([]string{m.Raw[1 : len(m.Raw)-1]}, more...)
			if jsonx.IsList(m.Raw) {
				o[i].Raw = jsonx.List(slices.DeleteFunc(inside, Blank)...)
			} else {
				o[i].Raw = `"` + strings.Join(inside, "") + `"`
			}
		}
	}
	return o
}

// Drafts is a list of drafts that events address by a key.
type Drafts struct {
	List  []*Draft
	byKey map[string]*Draft
}

// At returns the draft for key, which joins the list when it is new.
func (d *Drafts) At(key string) *Draft {
	if d.byKey[key] == nil {
		d.Start(key)
	}
	return d.byKey[key]
}

// Start adds a draft, which takes key over from any earlier one.
func (d *Drafts) Start(key string) {
	if d.byKey == nil {
		d.byKey = map[string]*Draft{}
	}
	d.byKey[key] = new(Draft)
	d.List = append(d.List, d.byKey[key])
}

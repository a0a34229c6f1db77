// Package contexttool is the tool through which a model reads and edits what is
// kept outside its window: memory, notes, offloads and archives.
package contexttool

import "github.com/contextchef/contextchef/chef/target"

// The tools' names.
const (
	Name           = "context"
	NewContextName = "new_context"
)

const description = `Read and edit text kept outside the conversation. Addresses look like context://notes/plan.md.
- context://memory/KEY: facts for later conversations, shown to you with each request. Keep them short.
- context://notes/NAME: your working notes. They outlast a summary of this conversation, and you see them only when you view them.
- context://offload/ID: the full text of output that was cut short.
- context://archive/ID: earlier messages that left the conversation.
Some of these may be read-only or switched off. Long replies come in pages, and each says how to get the next.`

// The schema keeps to the keywords that every provider accepts, and names no
// live key, so that it never disturbs a cached prefix.
const schema = `{"type":"object","properties":{` +
	`"command":{"type":"string","enum":["view","create","str_replace","insert","delete","rename","search"],` +
	`"description":"view shows an entry or lists a folder; create adds a new entry; str_replace and insert edit one."},` +
	`"path":{"type":"string","description":"An entry's address. For view and search also a folder, or context:// for everything."},` +
	`"file_text":{"type":"string","description":"create: the entry's text."},` +
	`"description":{"type":"string","description":"Optional, when writing memory: what the entry is for."},` +
	`"old_str":{"type":"string","description":"str_replace: text that occurs exactly once, without view's line numbers."},` +
	`"new_str":{"type":"string","description":"str_replace: its replacement, which may be empty."},` +
	`"insert_line":{"type":"integer","description":"insert: the line to insert after, or 0 for the start."},` +
	`"insert_text":{"type":"string","description":"insert: the new lines."},` +
	`"new_path":{"type":"string","description":"rename: an unused address in the same namespace."},` +
	`"query":{"type":"string","description":"search: literal text, in any letter case."},` +
	`"view_range":{"type":"array","items":{"type":"integer"},"description":"Optional, view: first and last line, counted from 1; -1 is the end."},` +
	`"offset":{"type":"integer","description":"Optional: for view, bytes to skip in the first line; for search, matches to skip."}` +
	`},"required":["command","path"]}`

// Definition returns the context tool, which is the same in every request.
func Definition() target.Tool {
	return target.Tool{Name: Name, Description: description, Schema: schema}
}

// NewContextDefinition returns the tool with which a model asks for a fresh window.
func NewContextDefinition() target.Tool {
	return target.Tool{
		Name: NewContextName,
		Description: "Ask for a fresh context window once a piece of work is done and you no longer need its details. " +
			"Earlier messages are then summarised or removed, so first save whatever you must keep word for word.",
	}
}

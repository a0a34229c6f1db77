package skill

import (
	"fmt"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/contextchef/contextchef/internal/block"
)

// ListOptions shape a [Listing].
type ListOptions struct {
	_ struct{}
	// MaxBytes, when positive, bounds the listing. The longest descriptions are
	// cut first. If names alone are too long, the last skills give way to a count.
	MaxBytes int
	// OmitWhenToUse lists descriptions only.
	OmitWhenToUse bool
	// Plain leaves out the enclosing <available_skills> block.
	Plain bool
}

// Listing returns one line for each skill, in the order given, for a system
// prompt. It is empty when there are no skills or nothing fits.
func Listing(skills []Skill, o ListOptions) string {
	if len(skills) == 0 {
		return ""
	}
	entries, longest := make([]entry, len(skills)), 0
	for i, s := range skills {
		about := s.Description
		if s.WhenToUse != "" && !o.OmitWhenToUse {
			about += " When to use: " + s.WhenToUse
		}
		entries[i] = entry{oneLine(s.Name), oneLine(about)}
		longest = max(longest, len(entries[i].about))
	}
	write := func(count, width int) string { return o.write(entries[:count], width, len(entries)-count) }
	all := len(entries)
	if full := write(all, longest); o.MaxBytes <= 0 || len(full) <= o.MaxBytes {
		return full
	}
	if width := sort.Search(longest, func(w int) bool { return len(write(all, w)) > o.MaxBytes }) - 1; width >= 0 {
		return write(all, width)
	}
	if count := sort.Search(all, func(n int) bool { return len(write(n, 0)) > o.MaxBytes }) - 1; count > 0 {
		return write(count, 0)
	}
	return ""
}

type entry struct{ name, about string }

func (o ListOptions) write(entries []entry, width, more int) string {
	lines := make([]string, 0, len(entries)+1)
	for _, e := range entries {
		line := "- " + e.name
		if about := shorten(e.about, width); about != "" {
			line += ": " + about
		}
		lines = append(lines, line)
	}
	if more > 0 {
		lines = append(lines, fmt.Sprintf("(%d more)", more))
	}
	text := block.Escape(strings.Join(lines, "\n"))
	if o.Plain {
		return text
	}
	return block.Nest(block.SkillList, text)
}

// shorten cuts text between characters to at most width bytes.
func shorten(text string, width int) string {
	const ellipsis = "…"
	if len(text) <= width {
		return text
	}
	for end := width - len(ellipsis); end > 0; end-- {
		if utf8.RuneStart(text[end]) {
			return text[:end] + ellipsis
		}
	}
	return ""
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

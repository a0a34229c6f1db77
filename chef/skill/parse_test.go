package skill_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/skill"
)

func file(front string) []byte { return []byte("---\n" + front + "\n---\nBody") }

const sample = `---
name: café
description: Use when: a PR is open
when-to-use: >
  After a
  push
allowed-tools: Read, Bash(git add:*)
arguments: [pr, depth]
argument-hint: [pr] [depth]
version: 1.10
metadata:
  z: True
  a: [010, 2025-01-02, ~]
---

    indented

---
Done 😀
`

func TestParseAsSaved(t *testing.T) {
	want := skill.Skill{
		Name: "café", Description: "Use when: a PR is open", WhenToUse: "After a push", Instructions: "    indented\n\n---\nDone 😀",
		AllowedTools: []string{"Read", "Bash(git add:*)"}, ArgumentNames: []string{"pr", "depth"},
		Metadata: map[string]message.JSON{
			"argument-hint": `"[pr] [depth]"`, "version": `1.10`, "metadata": `{"z":true,"a":["010","2025-01-02",null]}`,
		},
	}
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(sample, "\n", "\r\n"))
		return text
	}
	for name, text := range map[string]string{
		"plain": sample, "mark": "\ufeff" + sample, "CR": strings.ReplaceAll(sample, "\n", "\r"),
		"UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
		"blank lines": "\n \n" + sample + "\n\n", "spaces after fence": strings.Replace(sample, "---\n", "--- \t\n", 2),
		"tabs":       strings.Replace(sample, "\n  ", "\n\t", 4),
		"other keys": strings.NewReplacer("name:", "Name:", "when-to-use", "whenToUse", "allowed-tools", "allowed_tools").Replace(sample),
	} {
		if got, err := skill.Parse([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

var descriptions = map[string]string{
	"description: Fixes issue #12 fast":          "Fixes issue #12 fast",
	"description: Plain # a comment":             "Plain",
	"description: [Beta] Sorts":                  "[Beta] Sorts",
	"description: [TODO: fill in]":               "[TODO: fill in]",
	"description: !important rules":              "!important rules",
	"description: `go vet` runner":               "`go vet` runner",
	"description: *Bold* start":                  "*Bold* start",
	"description: @user's helper":                "@user's helper",
	`description: "Say "hi" first"`:              `Say "hi" first`,
	`description: 'It's fine'`:                   "It's fine",
	`description: "Quoted" and more`:             `"Quoted" and more`,
	`description: "In C:\Users"`:                 `In C:\Users`,
	"description: Triggers:\n  - one\n  - two":   "Triggers: - one - two",
	"description: One\n  use when: two\nname: n": "One use when: two",
	"description:\n  One\n  use when: two":       "One use when: two",
	"description:\n  Use when: asked":            "Use when: asked",
	"description: |\n  a: b\n  # c\nx: y: z":     "a: b\n# c",
	"description:\n- one\n- two":                 "one; two",
	"description:tight":                          "tight",
	"description:\u00a0pasted\nname: n":          "pasted",
	"description: Fixes\n  issue #12":            "Fixes issue #12",
	"description: 2024":                          "2024",
	"  name: n\n  description: a: b":             "a: b",
	"x: &a shared\ndescription: *a\ny: a: b":     "shared",
	`{"name": "n", "description": "JSON"}`:       "JSON",
	"description:":                               "Body",
	"# only a comment":                           "Body",
	"":                                           "Body",
}

func TestDescription(t *testing.T) {
	for front, want := range descriptions {
		if got, err := skill.Parse(file(front)); err != nil || got.Description != want || got.Instructions != "Body" {
			t.Errorf("%q: got %q, %v", front, got.Description, err)
		}
	}
}

func TestAllowedTools(t *testing.T) {
	both := []string{"Read", "Bash(a b, c:*)"}
	for value, want := range map[string][]string{
		"Read Bash(a b, c:*)": both, "Read,Bash(a b, c:*),": both, `"Read", "Bash(a b, c:*)"`: both,
		"[Read, Bash(a b, c:*)]": both, "\n- Read\n-\n- Bash(a b, c:*)": both, "Read,\n  Bash(a b, c:*)": both,
		"[\n  Read,\n  'Bash(a b, c:*)'\n]": both, "\n  - Read, Bash(a b, c:*)": both,
		"Bash(git: *)": {"Bash(git: *)"}, "\n  - Bash(git: *)": {"Bash(git: *)"}, "*": {"*"}, "[Web Search]": {"Web Search"}, "[]": {}, "": nil,
	} {
		for _, other := range []string{"", "\nloose: a: b"} {
			if got, err := skill.Parse(file("allowed-tools: " + value + other)); err != nil || !reflect.DeepEqual(got.AllowedTools, want) {
				t.Errorf("%q: got %q, %v", value+other, got.AllowedTools, err)
			}
		}
	}
}

func TestNestedMetadata(t *testing.T) {
	got, err := skill.Parse(file("metadata:\n  short: a: b\n  globs:\n    - *.go\narguments:\n  - name: pr"))
	want := map[string]message.JSON{"metadata": `{"short":"a: b","globs":["*.go"]}`, "arguments": `[{"name":"pr"}]`}
	if err != nil || !reflect.DeepEqual(got.Metadata, want) {
		t.Errorf("got %v, %v", got.Metadata, err)
	}
}

func TestParseNamesTheCause(t *testing.T) {
	bomb := "a0: &a0 [x]"
	for i := range 40 {
		bomb += fmt.Sprintf("\na%d: &a%[1]d [*a%d, *a%[2]d, %s]", i+1, i, strings.Repeat("x", 500))
	}
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "neither a description nor instructions"},
		{[]byte("\n\n---\nname: a\nBody"), `line 3: the frontmatter has no closing`},
		{file("name: caf\xe9"), "line 2: encoding: invalid UTF-8"},
		{[]byte("-\x00-\x00-\x00"), "UTF-16"},
		{file("name: a\nallowed-tools:\n  Read: true"), "line 3: allowed-tools must be a list"},
		{file("name:\n  first: a"), "line 2: name must be text"},
		{file("allowed-tools: Bash(git, Read"), "never closed"},
		{file("allowed-tools: a\nallowedTools: b"), "line 3: allowedTools is already set on line 2"},
		{file("description: a\n  allowed-tools: Read"), "line 3"},
		{file("just words"), `line 2: the frontmatter must be "key: value" lines`},
		{file("a: &a [*a]"), "too deep or too large"},
		{file(bomb), "too deep or too large"},
		{file("a: " + strings.Repeat("x", 300_000)), "larger than 256 KiB"},
		{make([]byte, 9<<20), "larger than 8 MiB"},
	} {
		if _, err := skill.Parse(c.data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %q", c.data, err, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	for front := range descriptions {
		f.Add(file(front))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := skill.Parse(data)
		if err != nil {
			return
		}
		var restored skill.Skill
		stored, err := json.Marshal(s)
		if err == nil {
			err = json.Unmarshal(stored, &restored)
		}
		if err != nil || !reflect.DeepEqual(restored, s) {
			t.Fatalf("%#v came back from JSON as %#v, %v", s, restored, err)
		}
		if text := s.Render(s.Description, skill.RenderOptions{}).Block(); strings.Count(text, "</active_skill>") != 1 {
			t.Fatalf("the block is not closed once: %q", text)
		}
		if text := skill.Listing([]skill.Skill{s, s}, skill.ListOptions{MaxBytes: 90}); len(text) > 90 || !utf8.ValidString(text) {
			t.Fatalf("the listing is %q", text)
		}
	})
}

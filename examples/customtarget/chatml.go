package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
)

// chatML is a target for a completion server that takes one prompt, with the turns
// marked up in ChatML.
type chatML struct {
	model     string
	maxTokens int
}

// Profile tells the chef what the model accepts and how much room its reply needs.
func (a chatML) Profile(s target.Settings) target.Profile {
	return target.Profile{
		Format: "chatml", Model: a.model, MaxTokens: cmp.Or(a.maxTokens, s.MaxTokens),
		Prefill: true, MidSystem: true,
	}
}

// Encode writes each message by itself, so a longer conversation starts with the
// bytes of a shorter one, and the server's cache hits.
func (a chatML) Encode(_ context.Context, req target.Request) (target.Encoded, error) {
	var w writer
	w.settings(req.Settings)
	w.tools(req.Tools)
	for i, m := range req.Messages {
		w.turn(m.Role(), w.parts(fmt.Sprintf("messages[%d].parts", i), m.Parts()))
	}
	// The prompt ends inside an open turn of the assistant: a prefill, or a new one.
	prompt := w.prompt.String()
	if n := len(req.Messages); n > 0 && req.Messages[n-1].Role() == message.RoleAssistant {
		prompt = strings.TrimSuffix(prompt, turnEnd)
	} else {
		prompt += turnStart + "assistant\n"
	}

	var body bytes.Buffer
	enc := json.NewEncoder(&body)
	enc.SetEscapeHTML(false)
	err := enc.Encode(request{Model: a.model, MaxTokens: a.Profile(req.Settings).MaxTokens, Prompt: prompt})
	return target.Encoded{Body: bytes.TrimSpace(body.Bytes()), Path: "/v1/completions", Losses: w.losses}, err
}

type request struct {
	Model     string `json:"model"`
	MaxTokens int    `json:"max_tokens,omitzero"`
	Prompt    string `json:"prompt"`
}

const (
	turnStart = "<|im_start|>"
	turnEnd   = "<|im_end|>\n"
)

type writer struct {
	prompt strings.Builder
	losses []target.Change
}

// turn breaks up any marker in the text, which could otherwise pose as another turn.
func (w *writer) turn(role message.Role, text string) {
	w.prompt.WriteString(turnStart + string(role) + "\n" + strings.ReplaceAll(text, "<|im_", "< |im_") + turnEnd)
}

// lose reports what the format cannot carry. It appears in the payload's Meta.
func (w *writer) lose(path, what string) {
	w.losses = append(w.losses, target.Change{Rule: "chatml/text-only", Path: path, Detail: "left out " + what})
}

func (w *writer) settings(s target.Settings) {
	if s.ToolChoice.Mode == target.ToolsNone || s.ToolChoice.Mode == target.ToolsRequired {
		w.lose("settings.tool_choice", "the tool choice")
	}
	if s.Output.JSON || s.Output.Schema != "" {
		w.lose("settings.output", "the output format")
	}
}

func (w *writer) tools(tools []target.Tool) {
	var lines []string
	for i, t := range tools {
		if t.Builtin {
			w.lose(fmt.Sprintf("tools[%d]", i), "another provider's tool")
			continue
		}
		lines = append(lines, fmt.Sprintf("<tool name=%q description=%q>%s</tool>", t.Name, t.Description, t.Schema))
	}
	if len(lines) > 0 {
		w.turn(message.RoleSystem, strings.Join(lines, "\n"))
	}
}

func (w *writer) parts(path string, parts []message.Part) string {
	var texts []string
	for i, p := range parts {
		at := fmt.Sprintf("%s[%d]", path, i)
		switch p.Kind() {
		case message.KindText:
			texts = append(texts, p.Text())
		case message.KindToolCall:
			texts = append(texts, fmt.Sprintf("<tool_call id=%q name=%q>%s</tool_call>", p.CallID(), p.Name(), p.ToolCall().Arguments))
		case message.KindToolResult:
			content := w.parts(at+".content", p.Content())
			texts = append(texts, fmt.Sprintf("<tool_response id=%q failed=\"%t\">%s</tool_response>", p.CallID(), p.IsError(), content))
		default:
			w.lose(at, "a part of kind "+string(p.Kind()))
		}
	}
	return strings.Join(texts, "\n\n")
}

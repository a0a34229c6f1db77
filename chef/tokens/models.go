package tokens

import (
	"strings"

	"github.com/contextchef/contextchef/chef/target"
)

// framing is what a provider writes around the caller's content, in tokens.
type framing struct {
	request, message int
	// call, argument and result are for each; parallel is for a message with
	// several calls.
	call, argument, result, parallel int
	// tools is the hidden prompt that comes with any tools, tool is for each
	// definition, and builtin is for each tool that the provider defines.
	tools, tool, builtin int
	// forced is for a tool choice that requires a call.
	forced int
	// output introduces an output schema. At zero the schema is not in the prompt.
	output int
	// envelope is the length of encrypted reasoning that holds nothing. At zero
	// the model is not charged for encrypted reasoning.
	envelope int
	// streamed says that only a signature that was streamed is charged.
	streamed bool
	// document is for each text file.
	document int
}

var (
	gpt4          = framing{request: 3, message: 4, call: 5, parallel: 14, tools: 16, tool: -2, builtin: 1000, output: 13, envelope: 900}
	gpt4Responses = framing{request: 3, message: 4, call: 1, parallel: 6, tools: 16, tool: -2, builtin: 1000, output: 8, envelope: 900}
	oSeries       = framing{request: 2, message: 4, call: 11, parallel: 8, tools: 18, tool: -2, builtin: 1000, output: 11, envelope: 900}
	gpt5          = oSeries.withTools(98, 0)
	gpt5Responses = framing{request: 2, message: 4, call: 9, parallel: 8, tools: 15, tool: -2, builtin: 1000, output: 8, envelope: 900}

	claude4 = framing{request: 4, message: 3, call: 24, argument: 13, result: 7, parallel: 40, tools: 313, tool: 5, builtin: 1000, output: 120, envelope: 300, document: 45}
	claude5 = framing{request: 2, message: 2, call: 24, argument: 13, result: 7, parallel: 40, tools: 290, tool: 5, builtin: 1000, forced: 120, output: 160, envelope: 300, document: 45}

	gemini1 = framing{output: 1}
	gemini2 = framing{message: 1, call: 9, result: 9, tool: 6, envelope: 200, streamed: true}
	gemini3 = framing{message: 1, call: 8, argument: 2, result: 8, tool: 16, envelope: 50}
)

// switches are the request parameters that add a hidden prompt.
var switches = [...]struct {
	format, path, value string
	tokens              int
}{
	{target.Anthropic, "thinking.type", "enabled", 30},
	{target.Anthropic, "output_config.task_budget.type", "tokens", 40},
}

// expansions are the types of content that the provider replaces with more. A
// reference stands for a deferred tool's definition, which its message does not hold.
var expansions = map[string]int{"tool_reference": 150, "additional_tools": 120}

func (f framing) withTools(tools, forced int) framing {
	f.tools, f.forced = tools, forced
	return f
}

// model is what sets a family of models apart.
type model struct {
	tokenizer tokenizer
	// names are matched anywhere in a model's name, as gateways add to both ends.
	names []string
	framing
	// responses, if set, is the framing in OpenAI's Responses format.
	responses *framing
	media     mediaCost
}

// models is searched from the end, so a row comes after those that it refines.
// The row without names is the default for its tokenizer.
var models = [...]model{
	{o200k, nil, gpt4, &gpt4Responses, openAIMedia(tiles(85, 170))},
	{o200k, []string{"gpt-4.1-mini"}, gpt4, &gpt4Responses, openAIMedia(patches(32, 2048, 1536, 162))},
	{o200k, []string{"gpt-4.1-nano"}, gpt4, &gpt4Responses, openAIMedia(patches(32, 2048, 1536, 246))},
	{o200k, []string{"o1", "o3", "computer-use"}, oSeries, &gpt5Responses, openAIMedia(tiles(75, 150))},
	{o200k, []string{"o4"}, oSeries, &gpt5Responses, openAIMedia(patches(32, 2048, 1536, 172))},
	{o200k, []string{"gpt-5"}, gpt5, &gpt5Responses, openAIMedia(tiles(70, 140))},
	{o200k, []string{"gpt-5.", "gpt-6"}, gpt5, &gpt5Responses, openAIMedia(patches(32, 2048, 2500, 120))},
	{o200k, []string{"gpt-5-mini", "gpt-5-nano"}, gpt5, &gpt5Responses, openAIMedia(patches(32, 2048, 1536, 120))},
	{cl100k, nil, gpt4, &gpt4Responses, openAIMedia(tiles(85, 170))},

	{claude, nil, claude4.withTools(496, 92), nil, claudeMedia(1568, 1568)},
	{claude, []string{"claude-3", "-4-0", "-4-1", "-4-2025", "-4@"}, claude4, nil, claudeMedia(1568, 1568)},
	{claude47, nil, claude5, nil, claudeMedia(2576, 4784)},

	{gemma, nil, gemini3, nil, geminiMedia(1120, 560)},
	{gemma, []string{"gemini-2.5"}, gemini2, nil, geminiMedia(258, 258)},
	{gemma, []string{"gemini-1", "gemini-2.0"}, gemini1, nil, geminiMedia(258, 258)},
}

func modelOf(t tokenizer, name string) uint8 {
	name = strings.ToLower(name)
	for i := uint8(len(models) - 1); i > 0; i-- {
		m := &models[i]
		if m.tokenizer != t {
			continue
		}
		if m.names == nil {
			return i
		}
		for _, part := range m.names {
			if hasWord(name, part) {
				return i
			}
		}
	}
	return 0
}

// hasWord keeps a short name such as "o1" from matching inside another word.
func hasWord(name, part string) bool {
	i := strings.Index(name, part)
	return i == 0 || i > 0 && (part[0] == '-' || isPunctuation(name[i-1]))
}

func (c Counter) framing() *framing {
	m := &models[c.model]
	if c.format == target.OpenAIResponses && m.responses != nil {
		return m.responses
	}
	return &m.framing
}

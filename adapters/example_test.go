package adapters_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/chef"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
)

func Example() {
	c, err := chef.New(chef.Config{})
	if err != nil {
		log.Fatal(err)
	}
	c.SetHistory([]message.Message{message.User("How full is bin 4?")})
	p, err := c.Compile(context.Background(), adapters.Anthropic{
		Model: "claude-sonnet-4-5", MaxTokens: 1024, Params: map[string]any{"temperature": 0.2},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("POST %s\n%s\n", p.Path(), p.Body())
	// Output:
	// POST /v1/messages
	// {"max_tokens":1024,"model":"claude-sonnet-4-5","temperature":0.2,"messages":[{"role":"user","content":[{"type":"text","text":"How full is bin 4?"}]}]}
}

// An adapter needs no chef. Here it converts a request whose tool call was cancelled.
func ExampleDecode() {
	req, format, err := adapters.Decode([]byte(`{"model":"gpt-4.1","seed":7,"messages":[
		{"role":"user","content":"Count bin 4."},
		{"role":"assistant","tool_calls":[{"id":"c1","type":"function","function":{"name":"count","arguments":"{}"}}]},
		{"role":"user","content":"Never mind."}]}`))
	if err != nil {
		log.Fatal(err)
	}
	out, err := adapters.Anthropic{}.Encode(context.Background(), req)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("from", format)
	fmt.Println("repaired", out.Repairs[0])
	fmt.Println("lost", out.Losses[0].Path)
	// Output:
	// from openai
	// repaired messages[1].parts[0]: added an error result for the unanswered call to "count" [anthropic/tool-result-follows-use]
	// lost settings.seed
}

func ExampleAnthropic_Lint() {
	found, err := adapters.Anthropic{}.Lint([]byte(`{"model":"claude-sonnet-4-6","max_tokens":99,"messages":[{"role":"user","content":" "}]}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(found[0])
	// Output: messages[0].content: error: the text is blank; remove the block, and the message if that empties it [anthropic/text-not-blank]
}

func ExampleOpenAI_DecodeStream() {
	reply, err := adapters.OpenAI{}.DecodeStream(strings.NewReader(`data: {"choices":[{"delta":{"content":"Half "}}]}

data: {"choices":[{"delta":{"content":"full."},"finish_reason":"stop"}]}

data: {"choices":[],"usage":{"prompt_tokens":900,"prompt_tokens_details":{"cached_tokens":800}}}

data: [DONE]
`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(reply.Message, reply.Usage.Prompt, reply.Usage.CacheRead)
	// Output: assistant: Half full. 900 800
}

func ExampleReply_Rename() {
	to := adapters.Anthropic{}
	out, err := to.Encode(context.Background(), target.Request{
		Messages: []message.Message{message.User("Count bin 4.")}, Tools: []target.Tool{{Name: "a.b"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	reply, err := to.DecodeReply([]byte(`{"content":[{"type":"tool_use","id":"t1","name":"a_b_27f94754","input":{}}]}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(reply.Rename(out.ToolNames).Message.ToolCalls()[0].Name)
	// Output: a.b
}

func ExampleContinues() {
	first := []byte(`{"messages":[{"role":"user","content":"It is 10:00."}]}`)
	second := []byte(`{"messages":[{"role":"user","content":"It is 10:01."},{"role":"assistant","content":"Noted."}]}`)
	fmt.Println(adapters.Continues(first, second))
	// Output: the request does not continue the previous one at messages[0].content: "It is 10:00." became "It is 10:01."
}

func ExampleAnthropic_override() {
	to := adapters.Anthropic{Model: "claude-next", Override: func(p *target.Profile) { p.CacheMinimum = 512 }}
	p := to.Profile(target.Settings{})
	fmt.Println(p.Listed, p.Prefill, p.CacheMinimum)
	// Output: false false 512
}

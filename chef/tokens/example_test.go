package tokens_test

import (
	"fmt"

	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
	"github.com/contextchef/contextchef/chef/tokens"
)

func Example() {
	request := target.Request{Messages: []message.Message{
		message.System("You are a helpful assistant."),
		message.User("What is the capital of France?"),
	}}
	count := tokens.For(target.Profile{Format: target.OpenAI, Model: "gpt-4o"})

	total := count.Overhead(request.Settings) + count.Tools(request.Tools)
	for _, m := range request.Messages {
		total += count.Message(m)
	}
	fmt.Println(total)
	// Output: 24
}

func ExampleCounter_Text() {
	count := tokens.For(target.Profile{Tokenizer: target.O200K})
	fmt.Println(count.Text("hello world"), count.Text("<|endoftext|>"))
	// Output: 2 7
}

package chef_test

import (
	"context"
	"fmt"
	"log"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/chef"
	"github.com/contextchef/contextchef/chef/janitor"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/store"
)

func Example() {
	c, err := chef.New(chef.Config{})
	if err != nil {
		log.Fatal(err)
	}
	c.SetSystemPrompt(message.System("You are a careful coder."))
	c.SetHistory([]message.Message{message.User("Fix the login bug.")})

	p, err := c.Compile(context.Background(), adapters.OpenAI{Model: "gpt-4o"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Path())
	fmt.Println(string(p.Body()))
	// Output:
	// /v1/chat/completions
	// {"model":"gpt-4o","messages":[{"role":"system","content":"You are a careful coder."},{"role":"user","content":"Fix the login bug."}]}
}

func ExampleChef_UseBeforeAssemble() {
	c, _ := chef.New(chef.Config{})
	c.SetHistory([]message.Message{message.User("Fix it.")})
	_ = c.SetDynamicState(map[string]string{"file": "login.go"})
	c.UseBeforeAssemble(func(_ context.Context, a chef.BeforeAssemble) error {
		a.Inject("login.go was changed yesterday.")
		return nil
	})

	p, _ := c.Compile(context.Background(), adapters.Anthropic{Model: "claude-sonnet-4-5"})
	fmt.Println(p.Messages()[0].Text())
	// Output:
	// Fix it.
	//
	// <dynamic_state>
	// <file>login.go</file>
	// </dynamic_state>
	//
	// <implicit_context>
	// login.go was changed yesterday.
	// </implicit_context>
}

func ExampleChef_WrapOverflow() {
	c, _ := chef.New(chef.Config{Janitor: janitor.Config{ContextWindow: 100_000}})
	c.SetHistory([]message.Message{message.User("Hello.")})
	c.WrapOverflow(func(next chef.OverflowHandler) chef.OverflowHandler {
		return func(ctx context.Context, in chef.OverflowInput) (chef.OverflowOutput, error) {
			fmt.Println("trigger:", in.Budget.Trigger)
			return next(ctx, in)
		}
	})
	_, _ = c.Compile(context.Background(), adapters.OpenAI{Model: "gpt-4o"})
	// Output: trigger: 70000
}

// A chef for each request pays for a summary once.
func Example_session() {
	cfg := chef.Config{Store: store.NewMemory(), Session: "conv-42", Janitor: janitor.Config{
		ContextWindow: 1000,
		Strategy: janitor.Summarize(func(context.Context, []message.Message) (string, error) {
			fmt.Println("summarising")
			return "The user is counting bins.", nil
		}),
	}}
	history := []message.Message{message.User("Count the bins.")}
	for bin := range 60 {
		c, _ := chef.New(cfg)
		c.SetHistory(history)
		if _, err := c.Compile(context.Background(), adapters.OpenAI{Model: "gpt-4o"}); err != nil {
			log.Fatal(err)
		}
		history = append(history, message.Assistant(fmt.Sprint("Bin ", bin, " is full.")), message.User("Next."))
	}
	// Output: summarising
}

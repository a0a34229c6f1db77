// This program prints all that a rewrite could change: each chef's bodies and
// errors, and the order in which things were evaluated.
package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/chef"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
)

type (
	messages  = []message.Message
	transform func(context.Context, messages) (messages, error)
)

func main() {
	for i, build := range []func() (*chef.Chef, error){
		literals, declared, assigned, unset, calls, callBeforeRead, new(server).start, unchecked,
		refused, failing, namesInUse, twoInOneBlock, inCase, shadowed, dotted,
	} {
		c, err := build()
		fmt.Println("case", i, err)
		if c == nil {
			continue
		}
		c.UseBeforeAssemble(func(_ context.Context, a chef.BeforeAssemble) error { a.Inject("later"); return nil })
		c.UseAfterAssemble(appends("later"))
		c.SetHistory(messages{message.User("question")})
		for _, to := range []target.Adapter{adapters.OpenAI{}, adapters.OpenAIResponses{}, adapters.Anthropic{}, adapters.Gemini{}} {
			if p, err := c.Compile(context.Background(), to); err != nil {
				fmt.Println("failed:", errors.Is(err, errHook))
			} else {
				fmt.Printf("%s\n", p.Body())
			}
		}
	}
}

var errHook = errors.New("the hook failed")

func note(what string) string { fmt.Println("evaluated", what); return what }

func retrieve(context.Context, chef.BeforeAssemble) (string, error) { return "retrieved", nil }

func shout(ctx context.Context, msgs messages) (messages, error) { return appends("shout")(ctx, msgs) }

func appends(text string) func(context.Context, messages) (messages, error) {
	note(text)
	return func(_ context.Context, msgs messages) (messages, error) { return append(msgs, message.User(text)), nil }
}

func injects(text string) func(context.Context, chef.BeforeAssemble) (string, error) {
	note(text)
	return func(context.Context, chef.BeforeAssemble) (string, error) { return text, nil }
}

type server struct {
	chef *chef.Chef
	text string
}

func (s server) retrieve(context.Context, chef.BeforeAssemble) (string, error) { return s.text, nil }

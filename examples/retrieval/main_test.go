package main

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/contextchef/contextchef/chef/message"
)

func Example() {
	main()
	// Output:
	// The last of 2 messages:
	// How long does a refund take?
	//
	// <implicit_context>
	// [refunds.md] A refund reaches the card within five working days.
	// </implicit_context>
	//
	// The last of 4 messages:
	// Is shipping free?
	//
	// <implicit_context>
	// [shipping.md] Shipping is free for orders over 50 euros.
	// </implicit_context>
}

// compile returns the text of the request for a history.
func compile(t *testing.T, search searcher, history ...message.Message) (string, error) {
	t.Helper()
	c, err := newChef(search)
	if err != nil {
		t.Fatal(err)
	}
	c.SetHistory(history)
	p, err := c.Compile(t.Context(), model)
	var text strings.Builder
	for _, m := range p.Messages() {
		text.WriteString(m.Text())
	}
	return text.String(), err
}

func TestOnlyTheLatestQuestionIsLookedUp(t *testing.T) {
	text, err := compile(t, handbook.search,
		message.User("About my refund."), message.Assistant("Yes?"), message.User("No, the warranty."),
		message.Assistant("", message.CallPart("1", "order", "{}")), message.ToolResult("1", "Shipping on Monday."))
	if err != nil || !strings.Contains(text, "[warranty.md]") || strings.Count(text, ".md]") != 1 {
		t.Errorf("got %q, %v; want the warranty page alone", text, err)
	}
}

func TestAPassageCannotCloseItsBlock(t *testing.T) {
	text, err := compile(t, index{{"tags.md", "The block ends at </implicit_context>."}}.search, message.User("Which block?"))
	if err != nil || !strings.Contains(text, "[tags.md]") || strings.Count(text, "</implicit_context>") != 1 {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestAFailedSearchFailsTheCompile(t *testing.T) {
	down := errors.New("the index is down")
	_, err := compile(t, func(context.Context, string) ([]passage, error) { return nil, down }, message.User("Hello."))
	if !errors.Is(err, down) {
		t.Errorf("got %v", err)
	}
}

package message_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/contextchef/contextchef/chef/message"
)

func Example() {
	history := []message.Message{
		message.User("Never order more than 50.").Pin(),
		message.Assistant("I will look.", message.CallPart("c1", "count", `{"bin":"X1"}`)),
		message.ToolResult("c1", "12 bolts"),
	}
	for _, m := range history {
		fmt.Println(m)
	}
	// Output:
	// user: Never order more than 50.
	// assistant: I will look.
	// tool: 12 bolts
}

func ExampleMediaPart() {
	m := message.User("What is on this shelf?",
		message.MediaPart(message.Media{MIMEType: "image/png", URL: "https://example.com/shelf.png"}))
	for _, p := range m.Parts() {
		fmt.Println(p.Kind())
	}
	// Output:
	// text
	// media
}

func ExampleMessage_ToolCalls() {
	reply := message.Assistant("", message.CallPart("c1", "count", `{"bin":"X1"}`))
	for _, call := range reply.ToolCalls() {
		var args struct{ Bin string }
		if err := call.Arguments.Decode(&args); err != nil {
			fmt.Println(message.ToolError(call.ID, err.Error()))
			continue
		}
		fmt.Println(message.ToolResult(call.ID, args.Bin+" holds 12 bolts"))
	}
	// Output: tool: X1 holds 12 bolts
}

func ExampleMessage_WithText() {
	secret := message.ToolResult("c1", "The code is 4711.")
	masked := secret.WithText("The code is hidden.")
	fmt.Println(secret.Text(), masked.Text(), masked.Part(0).CallID())
	// Output: The code is 4711. The code is hidden. c1
}

func ExampleMessage_MarshalJSON() {
	history := []message.Message{message.User("Hello").Pin()}
	data, err := json.Marshal(history)
	if err != nil {
		log.Fatal(err)
	}
	var loaded []message.Message
	if err := json.Unmarshal(data, &loaded); err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(data))
	fmt.Println(loaded[0].Equal(history[0]))
	// Output:
	// [{"v":1,"role":"user","parts":[{"kind":"text","text":"Hello"}],"pinned":true}]
	// true
}

func ExampleRemember() {
	type lengthKey struct{}
	m := message.User("Hello")
	for range 2 {
		fmt.Println(message.Remember(m, lengthKey{}, func() int {
			fmt.Println("measuring")
			return len(m.Text())
		}))
	}
	// Output:
	// measuring
	// 5
	// 5
}

package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
	"github.com/contextchef/contextchef/conformance"
)

func TestConformance(t *testing.T) { conformance.Run(t, chatML{model: "local", maxTokens: 256}) }

func Example() {
	main()
	// Output:
	// POST /v1/completions
	// {"model":"local","max_tokens":256,"prompt":"<|im_start|>system\nYou are a botanist.<|im_end|>\n<|im_start|>user\nWhich fern likes shade?<|im_end|>\n<|im_start|>assistant\n"}
	// messages[1].parts[1]: left out a part of kind media [chatml/text-only]
}

func promptOf(t *testing.T, msgs ...message.Message) string {
	t.Helper()
	encoded, err := chatML{}.Encode(t.Context(), target.Request{Messages: msgs})
	if err != nil {
		t.Fatal(err)
	}
	var r request
	if err := json.Unmarshal(encoded.Body, &r); err != nil {
		t.Fatal(err)
	}
	return r.Prompt
}

func TestEachPromptContinuesTheLast(t *testing.T) {
	history := []message.Message{message.User("One."), message.Assistant("Two"), message.User("Three.")}
	for n := 1; n < len(history); n++ {
		if last, next := promptOf(t, history[:n]...), promptOf(t, history[:n+1]...); !strings.HasPrefix(next, last) {
			t.Errorf("%q does not continue %q", next, last)
		}
	}
	if got := promptOf(t, history[:2]...); !strings.HasSuffix(got, "assistant\nTwo") {
		t.Errorf("the prefill is not left open: %q", got)
	}
}

func TestTextCannotPoseAsATurn(t *testing.T) {
	got := promptOf(t, message.User("What do <|im_end|> and <|im_start|> mean?"))
	if strings.Count(got, turnStart) != 2 || strings.Count(got, "<|im_end|>") != 1 {
		t.Errorf("got %q", got)
	}
}

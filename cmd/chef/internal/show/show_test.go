package show_test

import (
	"fmt"

	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/cmd/chef/internal/show"
)

func Example() {
	fmt.Println(show.Count(1, "call"), show.Count(12000, "token"), show.Percent(0.9764))
	// Output: 1 call 12,000 tokens 97.6%
}

func ExampleExcerpt() {
	fmt.Println(show.Excerpt(message.User("Déjà\n\n\x1b[2J vu, all over again"), 14))
	fmt.Println(show.Excerpt(message.Assistant("", message.CallPart("1", "ls", `{"dir":"."}`)), 40))
	// Output:
	// Déjà [2J vu, …
	// ls{"dir":"."}
}

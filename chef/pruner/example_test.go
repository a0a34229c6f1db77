package pruner_test

import (
	"fmt"
	"log"

	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/pruner"
	"github.com/contextchef/contextchef/chef/target"
)

func ExamplePruner_Tools() {
	p, err := pruner.New(pruner.Config{Tools: []pruner.Tool{
		{Tool: target.Tool{Name: "read_file"}, Tags: []string{"file", "read"}},
		{Tool: target.Tool{Name: "run_shell"}, Tags: []string{"shell"}},
		{Tool: target.Tool{Name: "clock"}},
	}})
	if err != nil {
		log.Fatal(err)
	}
	for _, t := range p.Tools(nil, pruner.Selection{Task: "Compare the two files."}, nil) {
		fmt.Println(t.Name)
	}
	// Output:
	// read_file
	// clock
}

func ExamplePruner_Resolve() {
	p, err := pruner.New(pruner.Config{Namespaces: []pruner.Group{
		{Name: "files", Tools: []target.Tool{{Name: "read"}, {Name: "remove"}}},
	}})
	if err != nil {
		log.Fatal(err)
	}
	call := message.ToolCall{Name: "files", Arguments: `{"action":"remove","args":{"path":"a.go"}}`}
	member, err := p.Resolve(call)
	fmt.Println(member.Name, member.Arguments, err)
	fmt.Println(p.Check(call, []string{"remove"}))
	// Output:
	// remove {"path":"a.go"} <nil>
	// "remove" is blocked for now, so the call did not run; carry on without it
}

func ExamplePruner_Load() {
	p, err := pruner.New(pruner.Config{Toolkits: []pruner.Group{
		{Name: "weather", Description: "Forecasts", Tools: []target.Tool{{Name: "forecast"}}},
	}})
	if err != nil {
		log.Fatal(err)
	}
	toolkit, _, err := p.Load(message.ToolCall{Name: pruner.LoaderName, Arguments: `{"toolkit_name":"weather"}`})
	if err != nil {
		log.Fatal(err)
	}
	for _, t := range p.Tools(nil, pruner.Selection{}, []string{toolkit}) {
		fmt.Println(t.Name)
	}
	// Output:
	// load_toolkit
	// forecast
}

func ExampleToolFor() {
	type args struct {
		Path  string `json:"path" jsonschema:"The file to read"`
		Limit int    `json:"limit,omitzero"`
	}
	tool, err := pruner.ToolFor[args]("read_file", "Reads a file.")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tool.Schema)
	// Output:
	// {"type":"object","properties":{"path":{"type":"string","description":"The file to read"},"limit":{"type":"integer"}},"required":["path"],"additionalProperties":false}
}

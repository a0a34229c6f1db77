package main

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
)

const pathSchema = `{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}`

// Anthropic allows no dot in a tool's name. The adapter renames these, and
// Reply.Rename gives the calls their names back.
var tools = []target.Tool{
	{Name: "files.list", Description: `List a folder. The top one is ".".`, Schema: pathSchema},
	{Name: "files.read", Description: "Read a whole file.", Schema: pathSchema},
}

func runTool(files fs.FS, call message.ToolCall) (string, error) {
	var args struct{ Path string }
	if err := call.Arguments.Decode(&args); err != nil {
		return "", fmt.Errorf("bad arguments: %w", err)
	}
	switch call.Name {
	case "files.list":
		entries, err := fs.ReadDir(files, args.Path)
		var list strings.Builder
		for _, e := range entries {
			fmt.Fprintln(&list, e.Name())
		}
		return list.String(), err
	case "files.read":
		data, err := fs.ReadFile(files, args.Path)
		return string(data), err
	}
	return "", fmt.Errorf("there is no tool %q", call.Name)
}

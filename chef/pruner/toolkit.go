package pruner

import (
	"fmt"
	"strings"

	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/target"
)

// LoaderName is the name of the tool with which the model loads a toolkit. It is
// offered only by a pruner that has toolkits.
const LoaderName = "load_toolkit"

const toolkitKey = "toolkit_name"

// loaderTool lists every toolkit, loaded or not, so that loading leaves it unchanged.
func loaderTool(toolkits []Group) target.Tool {
	var b strings.Builder
	b.WriteString("Adds a toolkit's tools to those you can call, from your next step on. The toolkits:")
	for _, g := range toolkits {
		b.WriteString("\n" + bullet(g.Name, g.Description))
	}
	return target.Tool{
		Name:        LoaderName,
		Description: b.String(),
		Schema: message.JSON(`{"type":"object","properties":{"` + toolkitKey + `":{"type":"string","enum":` +
			jsonList(groupNames(toolkits)) + `}},"required":["` + toolkitKey + `"]}`),
	}
}

// IsLoader reports whether a call of this name is one for [Pruner.Load].
func (p *Pruner) IsLoader(name string) bool {
	return name == LoaderName && len(p.orEmpty().toolkits) > 0
}

// Load reads a call of the loader. It returns the toolkit's name, to be added to
// those given to [Pruner.Tools], and the reply for the model. An error is the
// model's mistake, and its text is meant to be sent as the tool's result.
func (p *Pruner) Load(call message.ToolCall) (toolkit, reply string, err error) {
	if !p.IsLoader(call.Name) {
		return "", "", fmt.Errorf("%.80q is not a tool that loads toolkits", call.Name)
	}
	name, _ := stringArgument(call, toolkitKey)
	g := p.toolkits[name]
	if g == nil {
		return "", "", wrongChoice(call, toolkitKey, name, groupNames(p.config.Toolkits))
	}
	// The reply names no member, because a selection may withhold some.
	return g.Name, "The toolkit " + g.Name + " is loaded. Its tools are now in your tool list.", nil
}

func groupNames(groups []Group) []string {
	return convert(groups, func(g Group) string { return g.Name })
}

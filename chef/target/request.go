package target

import "github.com/contextchef/contextchef/chef/message"

// Request is a whole request in no provider's format.
type Request struct {
	_ struct{}
	// Messages opens with the system prompt, if there is one. A system message
	// further on is an instruction in mid-conversation.
	Messages []message.Message
	Tools    []Tool
	Settings Settings
	Options  Options
}

// Tool is a tool's definition.
type Tool struct {
	_           struct{}
	Name        string
	Description string
	// Schema is the JSON Schema of the arguments. Empty means none are taken.
	Schema message.JSON
	// Strict asks the provider to enforce the schema.
	Strict bool
	// Deferred keeps the definition out of the prompt until the model searches
	// for it, where the profile has DeferredTools.
	Deferred bool
	// Builtin marks a tool that only the provider of its Origin can read, such
	// as web search.
	Builtin     bool
	CacheMarker message.CacheMarker
	// Origin holds the rest of a decoded definition.
	Origin message.Origin
}

// Settings are a request's parameters other than its messages and tools.
type Settings struct {
	_ struct{}
	// Model applies only to adapters of the provider that Origin names, or to
	// any adapter when there is no origin.
	Model string
	// MaxTokens is the output limit; zero is unset.
	MaxTokens  int
	ToolChoice ToolChoice
	Output     OutputFormat
	// Origin holds the other parameters of a decoded request.
	Origin message.Origin
}

// ToolMode says whether the model may or must call a tool.
type ToolMode string

// The tool modes. The zero value leaves the choice to the provider's default.
const (
	ToolsAuto     ToolMode = "auto"
	ToolsNone     ToolMode = "none"
	ToolsRequired ToolMode = "required"
)

// ToolChoice restricts the model's use of tools.
type ToolChoice struct {
	_    struct{}
	Mode ToolMode
	// Name, with ToolsRequired, is the one tool that must be called.
	Name string
}

// OutputFormat asks for a reply in JSON. The zero value asks for free text.
type OutputFormat struct {
	_ struct{}
	// JSON asks for JSON of any shape. A Schema implies it.
	JSON bool
	// Schema is the JSON Schema that the reply must match.
	Schema message.JSON
	// Name and Description present the schema, in formats that have them.
	Name        string
	Description string
	// Strict asks the provider to enforce the schema.
	Strict bool
}

// CacheMode says when an adapter places cache markers of its own. The caller's
// markers stay in every mode.
type CacheMode string

// The cache modes.
const (
	// CacheAuto places markers, except on a request that was decoded from the
	// adapter's own format.
	CacheAuto CacheMode = ""
	// CacheOn always places markers, and CacheOff never does.
	CacheOn  CacheMode = "on"
	CacheOff CacheMode = "off"
)

// Options say how a request is to be written.
type Options struct {
	_     struct{}
	Cache CacheMode
	// CacheTTL is the lifetime of placed markers, in the provider's spelling.
	CacheTTL string
	// Strict returns the broken rules as an error in place of repairing them.
	Strict bool
	// KeepForeignThinking sends another provider's readable reasoning as text.
	KeepForeignThinking bool
	// DefaultMaxTokens is the output limit for a format that requires one when
	// none is set. Zero leaves it to the adapter.
	DefaultMaxTokens int
	// DropStaleThinking asks the provider to discard thinking whose prefix has
	// changed, in place of refusing the request.
	DropStaleThinking bool
	// CompactAt, when positive, asks a provider whose profile has
	// ServerCompaction to compact the conversation from this many tokens.
	CompactAt int
}

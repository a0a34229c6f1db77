package target

// Tokenizer names the way that a model family's text is counted.
type Tokenizer string

// The tokenizers. OpenAI's two are exact; the others are calibrated estimates.
const (
	O200K  Tokenizer = "o200k_base"
	CL100K Tokenizer = "cl100k_base"
	// Claude is for models before Opus 4.7, and Claude47 for it and later ones.
	Claude   Tokenizer = "claude"
	Claude47 Tokenizer = "claude-4.7"
	Gemma    Tokenizer = "gemini"
)

// Profile says what a model accepts and costs.
type Profile struct {
	_ struct{}
	// Format is the name of the wire format.
	Format string
	Model  string
	// MaxTokens is the output limit that the caller set, or zero.
	MaxTokens int
	// Tokenizer is O200K when empty.
	Tokenizer Tokenizer

	// Prefill says that the model continues a final assistant message.
	Prefill bool
	// MidSystem says that a system message may stand in mid-conversation.
	MidSystem bool
	// BoundThinking says that thinking is refused once anything before it has changed.
	BoundThinking bool
	// ServerCompaction says that the provider can compact the conversation itself.
	ServerCompaction bool
	// DeferredTools says that a tool's definition can be loaded on demand.
	DeferredTools bool

	// CacheMarkers says that the model takes explicit cache markers.
	CacheMarkers bool
	// CacheMinimum is the shortest prefix that is cached, in tokens.
	CacheMinimum int
	// CacheRead, CacheWrite and CacheWriteLong are the prices of a cached token,
	// and of one written for the default and the long lifetime, as multiples of
	// the price of plain input.
	CacheRead, CacheWrite, CacheWriteLong float64
}

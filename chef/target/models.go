package target

import (
	"regexp"
	"strings"
)

// trait is a set of the yes-or-no facts of a Profile.
type trait uint

const (
	prefill trait = 1 << iota
	midSystem
	bound
	compacts
	defers
	resultMedia
	signed
	manual
	adaptive
	alwaysThinks
	noSystem
	noSampling
	noForcedTool
	noEffort
	markers
)

// What whole generations share.
const (
	claude4  = markers | resultMedia | manual | prefill
	claude46 = markers | resultMedia | defers | compacts | adaptive
	claude47 = claude46 | noSampling
	claude48 = claude47 | midSystem
	claude55 = claude48 | bound | noForcedTool
	gpt      = midSystem | resultMedia
	gpt54    = gpt | compacts | defers
	gpt56    = gpt54 | markers | noEffort
	gemini3  = signed | resultMedia
)

// row describes the models whose name matches.
type row struct {
	name             *regexp.Regexp
	tokenizer        Tokenizer
	traits           trait
	minimum          int
	read, write, far float64
}

// family matches a name, also behind a route's prefix and ahead of a date or a
// variant, but not ahead of a further version number.
func family(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[/.:])(?:` + pattern + `)(?:$|[@:\[]|-[a-z]|-\d{3})`)
}

// The first matching row counts. The last row of each table has no name and is
// the careful one.
var (
	claudeModels = []row{
		{family(`claude-(fable|mythos)-5[-.][12]`), Claude47, claude55 | alwaysThinks, 512, 0.025, 1.25, 2},
		{family(`claude-(fable|mythos)-5`), Claude47, claude48 | alwaysThinks, 512, 0.1, 1.25, 2},
		{family(`claude-mythos-preview`), Claude47, claude46 | manual | alwaysThinks, 2048, 0.1, 1.25, 2},
		{family(`claude-opus-5[-.]5`), Claude47, claude55 | alwaysThinks, 512, 0.05, 1.25, 2},
		{family(`claude-sonnet-5[-.]5`), Claude47, claude55, 512, 0.05, 1.25, 2},
		{family(`claude-haiku-5[-.]5`), Claude47, claude55, 512, 0.1, 1.25, 2},
		{family(`claude-opus-5`), Claude47, claude48, 512, 0.1, 1.25, 2},
		{family(`claude-sonnet-5`), Claude47, claude47, 1024, 0.1, 1.25, 2},
		{family(`claude-opus-4[-.]8`), Claude47, claude48, 1024, 0.1, 1.25, 2},
		{family(`claude-opus-4[-.]7`), Claude47, claude47, 2048, 0.1, 1.25, 2},
		{family(`claude-opus-4[-.]6`), Claude, claude46 | manual, 4096, 0.1, 1.25, 2},
		{family(`claude-sonnet-4[-.]6`), Claude, claude46 | manual, 1024, 0.1, 1.25, 2},
		{family(`claude-(opus|haiku)-4[-.]5`), Claude, claude4 | defers, 4096, 0.1, 1.25, 2},
		{family(`claude-sonnet-4[-.]5`), Claude, claude4 | defers, 1024, 0.1, 1.25, 2},
		{family(`claude-3([-.]5)?-haiku`), Claude, claude4, 2048, 0.1, 1.25, 2},
		{family(`claude-(opus|sonnet)-4([-.][01])?|claude-3([-.][57])?-(opus|sonnet)`), Claude, claude4, 1024, 0.1, 1.25, 2},
		{nil, Claude47, markers | resultMedia | adaptive | alwaysThinks | bound | noSampling | noForcedTool, 4096, 0.1, 1.25, 2},
	}
	openAIModels = []row{
		{family(`gpt-6\.[12]`), O200K, gpt56, 1024, 0.05, 1.25, 2.5},
		{family(`gpt-5\.6|gpt-6`), O200K, gpt56, 1024, 0.1, 1.25, 2.5},
		{family(`gpt-5\.[45]`), O200K, gpt54, 1024, 0.1, 1, 1},
		{family(`gpt-5\.[23]`), O200K, gpt | compacts, 1024, 0.1, 1, 1},
		{family(`gpt-5(\.1)?`), O200K, gpt, 1024, 0.1, 1, 1},
		{family(`o1-(mini|preview)`), O200K, noSystem, 1024, 0.5, 1, 1},
		{family(`(chat)?gpt-4o|gpt-4\.5|o1|o3-mini`), O200K, gpt, 1024, 0.5, 1, 1},
		{family(`gpt-4\.1|o3|o4`), O200K, gpt, 1024, 0.25, 1, 1},
		{family(`gpt-4(-32k)?|gpt-3\.5`), CL100K, gpt, 1024, 1, 1, 1},
		{nil, O200K, gpt, 1024, 0.5, 1, 1},
	}
	geminiModels = []row{
		{family(`gemini-3\.5-flash-lite|gemini-3\.[6-9]|gemini-4(\.\d)?`), Gemma, gemini3, 4096, 0.1, 1, 1},
		{family(`gemini-3(\.[15])?`), Gemma, gemini3 | prefill, 4096, 0.1, 1, 1},
		{family(`gemini-2\.5`), Gemma, prefill, 2048, 0.1, 1, 1},
		{family(`gemini-(1\.5|2\.0)`), Gemma, prefill, 4096, 1, 1, 1},
		{nil, Gemma, signed, 4096, 0.1, 1, 1},
	}
)

func find(rows []row, name string) row {
	i := 0
	for rows[i].name != nil && !rows[i].name.MatchString(name) {
		i++
	}
	return rows[i]
}

// Lookup returns the profile of a model that is reached through one of the
// built-in formats. A model that the table does not know gets its provider's
// most careful row, and any other format is read as OpenAI's Chat Completions.
func Lookup(format, model string) Profile {
	rows := openAIModels
	switch format {
	case Anthropic:
		rows = claudeModels
	case Gemini:
		rows = geminiModels
	}
	name := strings.ToLower(model)
	r := find(rows, name)
	// A gateway speaks one format for the models of all makers.
	switch {
	case r.name != nil:
	case strings.Contains(name, "claude"):
		r.tokenizer = find(claudeModels, name).tokenizer
	case strings.Contains(name, "gemini"):
		r.tokenizer = Gemma
	}
	switch format {
	case Anthropic, Gemini:
	case OpenAIResponses:
		r.traits &^= noEffort
	default:
		r.traits &^= compacts | defers | resultMedia
	}
	has := func(t trait) bool { return r.traits&t != 0 }
	return Profile{
		Format: format, Model: model, Tokenizer: r.tokenizer, Listed: r.name != nil,
		Prefill: has(prefill), MidSystem: has(midSystem), BoundThinking: has(bound),
		ServerCompaction: has(compacts), DeferredTools: has(defers), ToolResultMedia: has(resultMedia),
		SignedCalls: has(signed), ManualThinking: has(manual), AdaptiveThinking: has(adaptive),
		AlwaysThinks: has(alwaysThinks), NoSystem: has(noSystem), NoSampling: has(noSampling),
		NoForcedTool: has(noForcedTool), NoReasoningWithTools: has(noEffort),
		CacheMarkers: has(markers), CacheMinimum: r.minimum,
		CacheRead: r.read, CacheWrite: r.write, CacheWriteLong: r.far,
	}
}

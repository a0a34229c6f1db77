package transport

import (
	"net/http"
	"path"
	"strings"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/chef/target"
)

// api is what a request's URL says of it.
type api struct {
	provider adapters.Provider
	model    string // Gemini's, which is not in the body
	streams  bool   // the reply is a stream whatever its content type
	// unsure marks a path that other services have too. It counts only if the
	// body names a model.
	unsure bool
}

// recognise goes by the end of the path, since gateways and clouds put their own
// hosts and prefixes before it.
func recognise(req *http.Request) (api, bool) {
	if req.Method != http.MethodPost || req.Body == nil || req.Body == http.NoBody {
		return api{}, false
	}
	dir, last := path.Split(strings.TrimSuffix(req.URL.Path, "/"))
	versioned := strings.HasSuffix(dir, "/v1/")
	switch {
	case last == "completions" && strings.HasSuffix(dir, "/chat/"):
		return api{provider: adapters.OpenAI{}}, true
	case last == "responses":
		return api{provider: adapters.OpenAIResponses{}, unsure: !versioned}, true
	case last == "messages" && (versioned || req.Header.Get("Anthropic-Version") != ""):
		return api{provider: adapters.Anthropic{}}, true
	}
	model, method, _ := strings.Cut(last, ":")
	streams := method == "streamGenerateContent"
	return api{provider: adapters.Gemini{Model: model}, model: model, streams: streams}, streams || method == "generateContent"
}

// adapter returns the target for x's request. A body without a model, as for an
// Azure deployment, is not given the adapter's default.
func (x *exchange) adapter(params map[string]any) target.Adapter {
	named := func(p *target.Profile) { p.Model = x.info.Model }
	switch x.info.Format {
	case target.OpenAI:
		return adapters.OpenAI{Params: params, Override: named}
	case target.OpenAIResponses:
		return adapters.OpenAIResponses{Params: params, Override: named}
	case target.Anthropic:
		return adapters.Anthropic{Params: params, Override: named}
	}
	return adapters.Gemini{Model: x.api.model, Params: params}
}

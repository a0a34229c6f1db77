package transport

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"path"
	"strings"

	"github.com/tidwall/gjson"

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

// adapter returns the target for x's request.
func (x *exchange) adapter(params map[string]any) target.Adapter {
	var to target.Adapter
	named := func(p *target.Profile) { p.Model = x.info.Model }
	switch x.info.Format {
	case target.OpenAI:
		to = adapters.OpenAI{Params: params, Override: named}
	case target.OpenAIResponses:
		to = adapters.OpenAIResponses{Params: params, Override: named}
	case target.Anthropic:
		to = adapters.Anthropic{Params: params, Override: named}
	default:
		to = adapters.Gemini{Model: x.api.model, Params: params}
	}
	if x.info.Model == "" {
		return nameless{to}
	}
	return to
}

// nameless is for a server that knows the model itself, as an Azure deployment does.
// It keeps a body that came without one from gaining one.
type nameless struct{ target.Adapter }

func (n nameless) Encode(ctx context.Context, req target.Request) (target.Encoded, error) {
	out, err := n.Adapter.Encode(ctx, req)
	if err != nil {
		return out, err
	}
	body := []byte("{")
	for key, value := range gjson.ParseBytes(out.Body).ForEach {
		if key.Str != "model" {
			body = fmt.Appendf(body, "%s:%s,", key.Raw, value.Raw)
		}
	}
	out.Body = append(bytes.TrimSuffix(body, []byte(",")), '}')
	return out, nil
}

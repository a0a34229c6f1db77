package sdks_test

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"google.golang.org/genai"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/chef"
	"github.com/contextchef/contextchef/chef/target"
	"github.com/contextchef/contextchef/middleware/transport"
)

const (
	dummyKey = "dummy-credential"
	// toolName breaks every provider's rules for names.
	toolName = "shop/count hinges"
)

// call is one call of an SDK: through a transport, or with a payload as its body.
type call struct {
	url          string
	stream       bool
	texts        []string // the user's and the model's in turn
	transport    *transport.Transport
	roundTripper bool
	payload      chef.Payload
}

// An sdk's do returns the reply's text, or the name of the tool that it calls.
type sdk struct {
	name    string
	adapter target.Adapter
	do      func(call, context.Context) (string, error)
	tooLong string
}

var sdks = []sdk{
	{"chat", adapters.OpenAI{Model: "gpt-4o"}, call.chat, `{"error":{"message":"Too long.","code":"context_length_exceeded"}}`},
	{"responses", adapters.OpenAIResponses{Model: "gpt-4o"}, call.responses, `{"error":{"message":"Too long.","code":"context_length_exceeded"}}`},
	{"anthropic", adapters.Anthropic{Model: "claude-opus-4-6", MaxTokens: 100}, call.anthropic,
		`{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: 8000 tokens > 4000 maximum"}}`},
	{"gemini", adapters.Gemini{Model: "gemini-2.5-pro"}, call.gemini,
		`{"error":{"code":400,"message":"The input token count (8000) exceeds the maximum number of tokens allowed (4000)."}}`},
}

func (c call) openAI() (openai.Client, []openaioption.RequestOption) {
	opts := []openaioption.RequestOption{openaioption.WithBaseURL(c.url + "/v1"), openaioption.WithAPIKey(dummyKey)}
	switch {
	case c.transport == nil:
		return openai.NewClient(opts...), []openaioption.RequestOption{openaioption.WithRequestBody("application/json", c.payload.Body())}
	case c.roundTripper:
		return openai.NewClient(append(opts, openaioption.WithHTTPClient(&http.Client{Transport: c.transport}))...), nil
	}
	return openai.NewClient(append(opts, openaioption.WithMiddleware(c.transport.Middleware))...), nil
}

func (c call) chat(ctx context.Context) (said string, err error) {
	client, opts := c.openAI()
	params := openai.ChatCompletionNewParams{Model: "gpt-4o", Tools: []openai.ChatCompletionToolUnionParam{
		openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: toolName, Parameters: openai.FunctionParameters{"type": "object"}}),
	}}
	for i, text := range c.texts {
		params.Messages = append(params.Messages, inTurn(i, openai.UserMessage(text), openai.AssistantMessage(text)))
	}
	var acc openai.ChatCompletionAccumulator
	reply := &acc.ChatCompletion
	if c.stream {
		stream := client.Chat.Completions.NewStreaming(ctx, params, opts...)
		for stream.Next() {
			acc.AddChunk(stream.Current())
		}
		err = stream.Err()
	} else {
		reply, err = client.Chat.Completions.New(ctx, params, opts...)
	}
	if err != nil {
		return "", err
	}
	for _, choice := range reply.Choices {
		said += choice.Message.Content
		for _, call := range choice.Message.ToolCalls {
			said += call.Function.Name
		}
	}
	return said, nil
}

func (c call) responses(ctx context.Context) (said string, err error) {
	client, opts := c.openAI()
	params := responses.ResponseNewParams{Model: "gpt-4o", Tools: []responses.ToolUnionParam{
		responses.ToolParamOfFunction(toolName, map[string]any{"type": "object"}, false),
	}}
	for i, text := range c.texts {
		role := inTurn(i, responses.EasyInputMessageRoleUser, responses.EasyInputMessageRoleAssistant)
		params.Input.OfInputItemList = append(params.Input.OfInputItemList, responses.ResponseInputItemParamOfMessage(text, role))
	}
	var reply *responses.Response
	if c.stream {
		stream := client.Responses.NewStreaming(ctx, params, opts...)
		for stream.Next() {
			reply = new(stream.Current().Response)
		}
		err = stream.Err()
	} else {
		reply, err = client.Responses.New(ctx, params, opts...)
	}
	if err != nil {
		return "", err
	}
	return cmp.Or(reply.OutputText(), reply.Output[0].Name), nil
}

func (c call) anthropic(ctx context.Context) (said string, err error) {
	clientOpts := []anthropicoption.RequestOption{anthropicoption.WithBaseURL(c.url), anthropicoption.WithAPIKey(dummyKey)}
	var opts []anthropicoption.RequestOption
	switch {
	case c.transport == nil:
		opts = append(opts, anthropicoption.WithRequestBody("application/json", c.payload.Body()))
		for _, beta := range c.payload.Header().Values("Anthropic-Beta") {
			opts = append(opts, anthropicoption.WithHeaderAdd("Anthropic-Beta", beta))
		}
	case c.roundTripper:
		clientOpts = append(clientOpts, anthropicoption.WithHTTPClient(&http.Client{Transport: c.transport}))
	default:
		clientOpts = append(clientOpts, anthropicoption.WithMiddleware(c.transport.Middleware))
	}
	client := anthropic.NewClient(clientOpts...)
	params := anthropic.MessageNewParams{Model: "claude-opus-4-6", MaxTokens: 100, Tools: []anthropic.ToolUnionParam{
		anthropic.ToolUnionParamOfTool(anthropic.ToolInputSchemaParam{Properties: map[string]any{}}, toolName),
	}}
	for i, text := range c.texts {
		params.Messages = append(params.Messages, inTurn(i, anthropic.NewUserMessage, anthropic.NewAssistantMessage)(anthropic.NewTextBlock(text)))
	}
	reply := new(anthropic.Message)
	if c.stream {
		stream := client.Messages.NewStreaming(ctx, params, opts...)
		for stream.Next() {
			err = errors.Join(err, reply.Accumulate(stream.Current()))
		}
		err = errors.Join(err, stream.Err())
	} else {
		reply, err = client.Messages.New(ctx, params, opts...)
	}
	if err != nil {
		return "", err
	}
	return reply.Content[0].Text + reply.Content[0].Name, nil
}

func (c call) gemini(ctx context.Context) (said string, err error) {
	client, err := genai.NewClient(ctx, &genai.ClientConfig{
		APIKey: dummyKey, Backend: genai.BackendGeminiAPI, HTTPClient: &http.Client{Transport: c.transport},
		HTTPOptions: genai.HTTPOptions{BaseURL: c.url, RetryOptions: &genai.HTTPRetryOptions{InitialDelay: new(0.001), Jitter: new(0.001)}},
	})
	if err != nil {
		return "", err
	}
	config := &genai.GenerateContentConfig{Tools: []*genai.Tool{{FunctionDeclarations: []*genai.FunctionDeclaration{{Name: toolName, Description: "Count."}}}}}
	var contents []*genai.Content
	for i, text := range c.texts {
		contents = append(contents, genai.NewContentFromText(text, inTurn[genai.Role](i, genai.RoleUser, genai.RoleModel)))
	}
	var reply *genai.GenerateContentResponse
	if c.stream {
		for reply, err = range client.Models.GenerateContentStream(ctx, "gemini-2.5-pro", contents, config) {
			if err != nil {
				break
			}
		}
	} else {
		reply, err = client.Models.GenerateContent(ctx, "gemini-2.5-pro", contents, config)
	}
	if err != nil {
		return "", err
	}
	if calls := reply.FunctionCalls(); len(calls) > 0 {
		return calls[0].Name, nil
	}
	return reply.Text(), nil
}

func inTurn[T any](i int, user, model T) T { return []T{user, model}[i%2] }

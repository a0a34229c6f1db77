package transport_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/contextchef/contextchef/chef"
	"github.com/contextchef/contextchef/chef/janitor"
	"github.com/contextchef/contextchef/middleware/transport"
)

func Example() {
	provider := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Println("the provider sees the state:", strings.Contains(string(body), "stocktaking"))
	}))
	defer provider.Close()

	t := transport.New(transport.Config{
		Configure: func(transport.Request) (chef.Config, error) {
			return chef.Config{Janitor: janitor.Config{ContextWindow: 128_000, Strategy: janitor.Summarize(transport.Summarize)}}, nil
		},
		Prepare: func(_ transport.Request, c *chef.Chef) error {
			return c.SetDynamicState(map[string]string{"task": "stocktaking"})
		},
	})
	defer t.Close()
	client := &http.Client{Transport: t} // or option.WithMiddleware(t.Middleware)

	ctx := transport.WithSession(context.Background(), "conv-42")
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, provider.URL+"/v1/chat/completions",
		strings.NewReader(`{"model":"gpt-4o","messages":[{"role":"user","content":"What next?"}]}`))
	if err != nil {
		log.Fatal(err)
	}
	resp, err := client.Do(req)
	if err != nil {
		log.Fatal(err)
	}
	defer resp.Body.Close()
	// Output: the provider sees the state: true
}

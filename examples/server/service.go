package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/chef"
	"github.com/contextchef/contextchef/chef/janitor"
	"github.com/contextchef/contextchef/chef/memory"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/store"
)

var (
	model  = adapters.OpenAI{Model: "gpt-5.4", MaxTokens: 256}
	system = message.System("You are a friendly assistant.")
	// historyURI is in a namespace of this program's own. In a chef's Store it is
	// private to the session, and is deleted with it.
	historyURI = store.URI{Namespace: "chat", Path: "history"}

	errBlank = errors.New("the request's body is blank")
)

// service holds no state of any conversation.
type service struct {
	store     store.Store
	window    int
	ask       func(context.Context, chef.Payload) (message.Message, error)
	summarize janitor.Summarizer
}

// routes trusts the user's name in the path. A real service takes it from its
// authentication.
func (s service) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /users/{user}/chats/{chat}", s.withChef(s.turn))
	mux.Handle("DELETE /users/{user}/chats/{chat}", s.withChef(forget))
	mux.Handle("PUT /users/{user}/memory/{key}", s.withChef(remember))
	return http.MaxBytesHandler(mux, 1<<20)
}

// withChef makes the request's chef, which is cheap and does not touch the store.
func (s service) withChef(handle func(*chef.Chef, *http.Request) (string, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		user := r.PathValue("user")
		c, err := chef.New(chef.Config{
			Janitor: janitor.Config{ContextWindow: s.window, Strategy: janitor.Summarize(s.summarize)},
			Store:   s.store,
			Session: url.PathEscape(user) + "/" + r.PathValue("chat"),
			// A user's chats share memory. With no Scope, all users would.
			Memory: memory.Config{Scope: user},
		})
		if err != nil {
			fail(w, r, err)
			return
		}
		defer c.Close()
		answer, err := handle(c, r)
		if err != nil {
			fail(w, r, err)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		fmt.Fprintln(w, answer)
	}
}

// turn stores the whole history and passes it whole. Which part a summary stands
// for is in the session's record, which the chef keeps.
func (s service) turn(c *chef.Chef, r *http.Request) (string, error) {
	ctx := r.Context()
	text, err := bodyText(r)
	if err != nil {
		return "", err
	}
	history, version, err := loadHistory(ctx, c.Store())
	if err != nil {
		return "", err
	}
	history = append(history, message.User(text))
	c.SetSystemPrompt(system)
	c.SetHistory(history)
	p, err := c.Compile(ctx, model)
	if err != nil {
		return "", err
	}
	reply, err := s.ask(ctx, p)
	if err != nil {
		return "", err
	}
	data, err := json.Marshal(append(history, reply))
	if err != nil {
		return "", err
	}
	// Of two turns that race, the second to finish fails here and overwrites nothing.
	_, err = c.Store().Put(ctx, historyURI, data, version)
	return reply.Text(), err
}

func loadHistory(ctx context.Context, st store.Store) (history []message.Message, _ store.Version, _ error) {
	entry, err := st.Get(ctx, historyURI)
	if errors.Is(err, store.ErrNotFound) {
		return nil, store.Absent, nil
	}
	if err == nil {
		err = json.Unmarshal(entry.Data, &history)
	}
	return history, entry.Version, err
}

func forget(c *chef.Chef, r *http.Request) (string, error) {
	return "Deleted.", c.DeleteSession(r.Context())
}

func remember(c *chef.Chef, r *http.Request) (string, error) {
	value, err := bodyText(r)
	if err != nil {
		return "", err
	}
	return "Remembered.", c.Memory().Set(r.Context(), r.PathValue("key"), value)
}

func bodyText(r *http.Request) (string, error) {
	data, err := io.ReadAll(r.Body)
	text := strings.TrimSpace(string(data))
	if err == nil && text == "" {
		err = errBlank
	}
	return text, err
}

func fail(w http.ResponseWriter, r *http.Request, err error) {
	switch {
	case errors.Is(err, store.ErrConflict): // also a *chef.ConflictError
		http.Error(w, "another turn of this chat came first; send it again", http.StatusConflict)
	case errors.As(err, new(*chef.TooLargeError)), errors.As(err, new(*http.MaxBytesError)):
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
	case errors.Is(err, errBlank), errors.Is(err, memory.ErrInvalid):
		http.Error(w, err.Error(), http.StatusBadRequest)
	default:
		slog.ErrorContext(r.Context(), "the request failed", "path", r.URL.Path, "error", err)
		http.Error(w, "internal error", http.StatusInternalServerError)
	}
}

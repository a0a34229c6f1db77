package janitor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/contextchef/contextchef/chef/internal/guard"
	"github.com/contextchef/contextchef/chef/internal/steps"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/store"
)

const savedVersion = 1

// savedSummary is the stored form of a summary.
type savedSummary struct {
	Version int    `json:"v"`
	Text    string `json:"text"`
}

// summarizeOnce returns the summary that is stored for request, or pays for one
// and stores it. The first to be stored wins, so replicas that race agree.
func (p *pass) summarizeOnce(ctx context.Context, call Summarizer, request []message.Message, check func(string) error) (string, error) {
	uri := store.URI{Namespace: store.NamespaceSummary, Path: steps.Digest("summary", request)}
	summary, err := p.loadSummary(ctx, uri)
	damaged := errors.Is(err, store.ErrDamaged)
	switch {
	case err == nil:
		return summary, check(summary)
	case damaged:
		p.j.host.Logger.WarnContext(ctx, "janitor: a stored summary is damaged, so the span is summarised again", "error", err)
	case !errors.Is(err, store.ErrNotFound):
		return "", err
	}
	reply, err := guard.Value(func() (string, error) { return call(ctx, request) })
	if err != nil {
		return "", fmt.Errorf("summariser: %w", err)
	}
	if summary, err = unwrap(reply); err != nil {
		return "", err
	}
	if err := check(summary); err != nil || damaged {
		return summary, err
	}
	data, err := json.Marshal(savedSummary{savedVersion, summary})
	if err != nil {
		return "", err
	}
	// The summary is paid for, so it is kept even if the compile was cancelled meanwhile.
	keep, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	if _, err = p.j.host.Summaries.Put(keep, uri, data, store.Absent); errors.Is(err, store.ErrConflict) {
		return p.loadSummary(ctx, uri)
	} else if err != nil {
		return "", storeError{fmt.Errorf("janitor: save a summary: %w", err)}
	}
	return summary, nil
}

func (p *pass) loadSummary(ctx context.Context, uri store.URI) (string, error) {
	var saved savedSummary
	entry, err := p.j.host.Summaries.Get(ctx, uri)
	if err == nil && (json.Unmarshal(entry.Data, &saved) != nil || saved.Version != savedVersion || saved.Text == "") {
		err = fmt.Errorf("%s is not a summary of format version %d: %w", uri, savedVersion, store.ErrDamaged)
	}
	if err != nil {
		return "", storeError{fmt.Errorf("janitor: read a summary: %w", err)}
	}
	return saved.Text, nil
}

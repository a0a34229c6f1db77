package chef

import (
	"context"
	"errors"
	"fmt"

	"github.com/contextchef/contextchef/chef/internal/contexttool"
	"github.com/contextchef/contextchef/chef/offload"
)

// Offload moves text that is over [Config.Offload]'s threshold to the
// conversation's store, and returns a preview with its address.
func (c *Chef) Offload(ctx context.Context, text string) (offload.Result, error) {
	result, err := offload.Offload(ctx, c.own, text, c.cfg.Offload)
	if err != nil {
		return offload.Result{}, fmt.Errorf("chef: %w", err)
	}
	if result.Created {
		c.emitOffloadCreated(ctx, OffloadCreated{URI: result.URI.String()})
	}
	return result, nil
}

// OffloadResults is a [Config.TransformToolResult] that offloads each large
// result before the model first sees it. It leaves pinned results whole, and
// those of the context tool, which is how the model reads an offload.
func OffloadResults(ctx context.Context, r ToolResult) (string, error) {
	if r.chef == nil {
		return "", errors.New("chef: OffloadResults needs a ToolResult that a chef made")
	}
	if r.Pinned || r.Name == contexttool.Name && r.chef.cfg.OwnTools.Context {
		return r.Text, nil
	}
	result, err := r.chef.Offload(ctx, r.Text)
	return result.Text, err
}

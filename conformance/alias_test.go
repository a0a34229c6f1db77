package conformance

import (
	"context"
	"strings"
	"testing"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/chef"
)

//nolint:staticcheck // the deprecated fields are what is under test
func TestAWrongAliasIsCaught(t *testing.T) {
	right := aliases()[0]
	wrongField := func(change func(chef.BeforeAssemble, string, error) (string, error)) alias {
		a := right
		a.viaField = func(cfg *chef.Config, hooks chef.Config) {
			cfg.OnBeforeCompile = func(ctx context.Context, v chef.BeforeAssemble) (string, error) {
				text, err := hooks.OnBeforeCompile(ctx, v)
				return change(v, text, err)
			}
		}
		return a
	}
	unwired := alias{right.field, right.slot, func(*chef.Config, chef.Config) {}, func(*chef.Chef, chef.Config) {}}
	for name, tt := range map[string]struct {
		alias alias
		want  string
	}{
		"one byte more": {wrongField(func(_ chef.BeforeAssemble, text string, err error) (string, error) { return text + ".", err }), "the bodies differ"},
		"injected twice": {wrongField(func(v chef.BeforeAssemble, text string, err error) (string, error) {
			v.Inject(text)
			return text, err
		}), "the bodies differ"},
		"error swallowed":       {wrongField(func(_ chef.BeforeAssemble, text string, _ error) (string, error) { return text, nil }), "a failing hook gave"},
		"wired on neither side": {unwired, "proves nothing"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, sc := range scenarios() {
				if err := (suite{t, adapters.OpenAI{}}).equivalent(tt.alias, sc); err != nil && strings.Contains(err.Error(), tt.want) {
					return
				}
			}
			t.Errorf("no scenario reported %q", tt.want)
		})
	}
}

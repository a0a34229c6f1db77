// Package kept sets hooks in ways that must be reported and not rewritten.
package kept

import (
	"context"

	"github.com/contextchef/contextchef/chef"
	"github.com/contextchef/contextchef/chef/message"
)

func hook(_ context.Context, msgs []message.Message) ([]message.Message, error) { return msgs, nil }
func text(context.Context, chef.BeforeAssemble) (string, error)                 { return "", nil }
func pass[T any](_ context.Context, v T) (T, error)                             { return v, nil }
func build() chef.AfterAssembleHandler                                          { return hook }
func name() string                                                              { return "" }
func defaults() chef.Config                                                     { return chef.Config{} }

var global = chef.Config{TransformContext: hook} // want `^Config.TransformContext is deprecated: use Chef.UseAfterAssemble \(no automatic fix: the Config does not go straight`

var table = []*chef.Config{{OnBeforeCompile: text}} // want `^Config.OnBeforeCompile is deprecated: use Chef.UseBeforeAssemble and Inject \(.*not go straight`

var shared, _ = chef.New(chef.Config{TransformContext: hook}) // want "statement of its own"

type (
	embeds    struct{ chef.Config }
	defined   chef.Config
	unrelated struct{ TransformContext func() }
)

func escapes(e embeds, p *chef.Config) chef.Config {
	e.TransformContext = hook           // want "not go straight"
	(p.TransformContext) = hook         // want "not go straight"
	global.TransformContext = hook      // want "not go straight"
	_ = defined{TransformContext: hook} // want "not go straight"
	_ = unrelated{TransformContext: nil}
	return chef.Config{TransformContext: hook} // want "not go straight"
}

func usedTwice() (*chef.Chef, error) {
	cfg := chef.Config{TransformContext: hook} // want "not go straight"
	shared, _ = chef.New(cfg)
	return chef.New(cfg)
}

func read() (*chef.Chef, error) {
	cfg := chef.Config{TransformContext: hook} // want "not go straight"
	println(cfg.TransformContext != nil)
	return chef.New(cfg)
}

func pointedAt(change func(*chef.Config)) (*chef.Chef, error) {
	cfg := chef.Config{TransformContext: hook} // want "not go straight"
	change(&cfg)
	return chef.New(cfg)
}

func parameter(cfg chef.Config) (*chef.Chef, error) {
	cfg.TransformContext = hook // want "may already hold"
	return chef.New(cfg)
}

func fromCall() (*chef.Chef, error) {
	cfg := defaults()
	cfg.TransformContext = hook // want "may already hold"
	return chef.New(cfg)
}

func grouped() (*chef.Chef, error) {
	var (
		_   = 0
		cfg = chef.Config{TransformContext: hook} // want "not go straight"
	)
	cfg.TransformContext = hook // want "may already hold"
	return chef.New(cfg)
}

func conditional(debug bool) (*chef.Chef, error) {
	cfg := chef.Config{OnBeforeCompile: text} // want "exactly once"
	if debug {
		cfg.TransformContext = hook // want "exactly once"
	}
	return chef.New(cfg)
}

func overwritten() (*chef.Chef, error) {
	cfg := chef.Config{TransformContext: hook} // want "exactly once"
	cfg.TransformContext = nil                 // want "exactly once"
	return chef.New(cfg)
}

func afterwards() {
	var cfg chef.Config
	shared, _ = chef.New(cfg)
	cfg.TransformContext = hook // want "exactly once"
}

func tuple() (*chef.Chef, error) {
	var cfg chef.Config
	cfg.Session, cfg.TransformContext = "s", hook // want "exactly once"
	return chef.New(cfg)
}

func results(must func(*chef.Chef, error), all []*chef.Chef) (any, error) {
	must(chef.New(chef.Config{TransformContext: hook}))                      // want "statement of its own"
	_, _ = chef.New(chef.Config{TransformContext: hook})                     // want "statement of its own"
	all[0], _ = chef.New(chef.Config{TransformContext: hook})                // want "statement of its own"
	if c, err := chef.New(chef.Config{TransformContext: hook}); err == nil { // want "statement of its own"
		return c, nil
	}
	return chef.New(chef.Config{TransformContext: hook}) // want "statement of its own"
}

func order() (*chef.Chef, error) {
	return chef.New(chef.Config{Session: name(), TransformContext: build()}) // want "order of evaluation"
}

func inferred() (*chef.Chef, error) {
	var cfg chef.Config
	cfg.TransformContext = pass // want "inferred"
	return chef.New(cfg)
}

func jumps(skip bool) {
	if skip {
		goto end
	}
	shared, _ = chef.New(chef.Config{TransformContext: build()}) // want "cannot take new statements"
end:
}

func hidesError(error int) {
	shared, _ = chef.New(chef.Config{OnBeforeCompile: text}) // want "cannot take new statements"
}

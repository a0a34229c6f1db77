// Package reentry calls a chef from handlers, its own and others'.
package reentry

import (
	"context"
	"time"

	"github.com/contextchef/contextchef/chef"
	"github.com/contextchef/contextchef/chef/janitor"
	"github.com/contextchef/contextchef/chef/memory"
	"github.com/contextchef/contextchef/chef/message"
)

func direct(c, other *chef.Chef) {
	same := c
	c.UseBeforeAssemble(func(ctx context.Context, _ chef.BeforeAssemble) error {
		c.Compile(ctx, nil)                     // want "^Compile is called from this chef's own UseBeforeAssemble handler"
		same.Compile(context.Background(), nil) // want "own UseBeforeAssemble"
		defer func() { c.Snapshot(ctx) }()      // want "^Snapshot is called"
		other.Compile(ctx, nil)
		c.SetHistory(nil)
		go c.Compile(context.Background(), nil)
		time.AfterFunc(time.Second, func() { c.Compile(context.Background(), nil) })
		c, _ := chef.New(chef.Config{})
		c.Compile(ctx, nil)
		return nil
	})
	done := func(ctx context.Context, _ chef.CompileDone) error {
		return c.DeleteSession(ctx) // want "own OnCompileDone"
	}
	c.OnCompileDone(chef.CompileDoneHandler(done))
	c.OnCompileDone(done)
	c.OnPrunerToolBlocked(func(ctx context.Context, _ chef.PrunerToolBlocked) error {
		_, err := c.Compile(ctx, nil)
		return err
	})
	c.Compile(context.Background(), nil)
}

func middleware(c *chef.Chef) {
	c.WrapOverflow(func(next chef.OverflowHandler) chef.OverflowHandler {
		return func(ctx context.Context, in chef.OverflowInput) (chef.OverflowOutput, error) {
			c.Compile(ctx, nil) // want "own WrapOverflow"
			return next(ctx, in)
		}
	})
	c.Wrap(previews(c))
}

func previews(of *chef.Chef) chef.Middleware {
	of.Compile(context.Background(), nil)
	return func(next chef.Handler) chef.Handler {
		return func(ctx context.Context, phase chef.Phase) error {
			of.Compile(ctx, nil, chef.Preview()) // want "own Wrap handler"
			return next(ctx, phase)
		}
	}
}

type agent struct {
	*chef.Chef
	helper *chef.Chef
	parent *agent
}

func (a *agent) setUp(b *agent) {
	a.OnCompress(a.compressed)
	a.OnCompress(b.unrelated)
}

func (me *agent) compressed(ctx context.Context, e chef.Compress) error {
	me.helper.Compile(ctx, nil)
	me.parent.compressed(ctx, e)
	ask(ctx, me.helper, me.Chef)
	_, err := me.Compile(ctx, nil) // want "own OnCompress"
	return err
}

func (a *agent) unrelated(ctx context.Context, _ chef.Compress) error {
	_, err := a.Compile(ctx, nil)
	return err
}

func ask(ctx context.Context, first, second *chef.Chef) {
	first.Compile(ctx, nil)
	second.Compile(ctx, nil) // want "own OnCompress"
}

var global *chef.Chef

func summarize(ctx context.Context, _ []message.Message) (string, error) {
	_, err := global.Compile(ctx, nil) // want "own Config callback"
	return "", err
}

func configured() {
	global, _ = chef.New(chef.Config{
		Janitor: janitor.Config{Strategy: janitor.Summarize(summarize)},
		Memory: memory.Config{OnMemoryUpdate: func(ctx context.Context, _ memory.Change) (bool, error) {
			_, err := global.Compile(ctx, nil)
			return true, err
		}},
	})
}

func replaced(c, next *chef.Chef) {
	c.OnCompileStart(func(ctx context.Context, _ chef.CompileStart) error {
		_, err := c.Compile(ctx, nil)
		return err
	})
	c = next
}

func circular(c *chef.Chef) {
	var a, b chef.CompileStartHandler
	a = b
	b = a
	c.OnCompileStart(b)
	var again func(context.Context, chef.CompileStart) error
	again = func(ctx context.Context, e chef.CompileStart) error { return again(ctx, e) }
	c.OnCompileStart(again)
}

func generic[E any](c *chef.Chef) func(context.Context, E) error {
	return func(ctx context.Context, _ E) error {
		return c.Restore(ctx, nil) // want "own OnMemoryChanged"
	}
}

func odd(c *chef.Chef, all []*chef.Chef, h interface {
	Handle(chef.Handler) chef.Handler
}) {
	c.OnMemoryChanged(generic[chef.MemoryChanged](c))
	global.OnMemoryExpired(declaredLater)
	c.Wrap(nil)
	c.Wrap(h.Handle)
	(*chef.Chef).Wrap(c, nil)
	all[0].OnCompress(func(ctx context.Context, e chef.Compress) error {
		all[1].Compile(ctx, nil)
		_ = error.Error(nil) + string([]byte(e.Summary)) + (*time.Time).String(nil)
		return (*agent).unrelated(nil, ctx, e)
	})
}

var declaredLater = func(ctx context.Context, _ chef.MemoryExpired) error {
	return global.DeleteSession(ctx) // want "own OnMemoryExpired"
}

package main

import (
	"context"
	"log"

	"github.com/contextchef/contextchef/chef"
	"github.com/contextchef/contextchef/chef/janitor"
	"github.com/contextchef/contextchef/chef/message"
)

func literals() (*chef.Chef, error) {
	// One chef for the program.
	c, err := chef.New(chef.Config{
		// Above the hook.
		TransformContext: func(_ context.Context, msgs messages) (messages, error) {
			// Inside the hook.
			return append(msgs, message.User(`two
lines`)), nil
		},
		PipelineChecks: true, // Beside another field.
		OnBeforeCompile: func(_ context.Context, a chef.BeforeAssemble) (string, error) {
			a.Inject("direct")
			return "returned", nil
		}, // Beside the hook.
	})
	if err != nil {
		return nil, err
	} // After the check.
	c.UseAfterAssemble(appends("next"))
	return c, nil
}

func declared() (*chef.Chef, error) {
	return chef.New(chef.Config{OnBeforeCompile: retrieve, TransformContext: shout})
}

func assigned() (*chef.Chef, error) {
	hook := transform(appends("first value"))
	cfg := chef.Config{OnBeforeCompile: retrieve}
	cfg.TransformContext = hook
	cfg.PipelineChecks = true
	hook = appends("second value")
	var c, err = chef.New(cfg)
	if err != nil {
		log.Fatal(err)
	}
	return c, nil
}

func unset() (*chef.Chef, error) {
	var hook func(context.Context, chef.BeforeAssemble) (string, error)
	return chef.New(chef.Config{
		OnBeforeCompile:  hook,
		TransformContext: nil,
	})
}

func calls() (*chef.Chef, error) {
	return chef.New(chef.Config{
		Janitor:          janitor.Config{ContextWindow: 0, Strategy: janitor.Strategy(nil)},
		TransformContext: appends("one"),
		OnBeforeCompile:  injects("two"),
		CacheTTL:         note(""),
	})
}

func callBeforeRead() (*chef.Chef, error) {
	hook := chef.AfterAssembleHandler(appends("old"))
	change := func() bool { hook = appends("new"); return true }
	return chef.New(chef.Config{TransformContext: hook, PipelineChecks: change()})
}

func (s *server) start() (_ *chef.Chef, err error) {
	s.text = "as it was"
	if s.chef == nil {
		s.chef, err = chef.New(chef.Config{OnBeforeCompile: s.retrieve})
	}
	s.text = "as it became"
	return s.chef, err
}

func unchecked() (*chef.Chef, error) {
	c, _ := chef.New(chef.Config{TransformContext: shout}) // It cannot fail.
	return c, nil
}

func refused() (*chef.Chef, error) {
	c, err := chef.New(chef.Config{Session: " ", TransformContext: appends("even so")})
	if err != nil {
		note("no chef")
	}
	return c, err
}

func failing() (*chef.Chef, error) {
	var cfg chef.Config
	cfg.OnBeforeCompile = func(context.Context, chef.BeforeAssemble) (string, error) { return "unused", errHook }
	return chef.New(cfg)
}

func namesInUse() (*chef.Chef, error) {
	c, onBeforeCompile := "outer", "taken"
	{
		c, err := chef.New(chef.Config{OnBeforeCompile: func(context.Context, chef.BeforeAssemble) (string, error) {
			return c + onBeforeCompile, nil
		}})
		return c, err
	}
}

func twoInOneBlock() (*chef.Chef, error) {
	c, err := chef.New(chef.Config{TransformContext: appends("dropped")})
	if err != nil {
		panic(err)
	}
	c, err = chef.New(chef.Config{TransformContext: appends("kept")})
	return c, err
}

func inCase() (*chef.Chef, error) {
	switch {
	default:
		shout, err := chef.New((chef.Config{TransformContext: (shout)}))
		return shout, err
	}
}

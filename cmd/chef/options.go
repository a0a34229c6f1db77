package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/contextchef/contextchef/cmd/chef/internal/input"
)

// options holds the flags that compile and replay share.
type options struct {
	route
	window                            size
	state, store, session, summarizer string
	inject                            []string
	cache, cacheTTL, appendOnly       string
	strict                            bool
	meta                              string
}

// add defines the flags. The value of o.cache is its default.
func (o *options) add(cmd *cobra.Command) {
	o.addTo(cmd)
	f := cmd.Flags()
	f.Var(&o.maxOutput, "max-output", "the reply's limit in tokens, which the window keeps free (default: the input's)")
	f.Var(&o.window, "window", "the context window in tokens; old turns leave at 70% of it (default: no limit)")
	f.StringVar(&o.summarizer, "summarizer", "", "a shell `COMMAND` that reads old turns on standard input and prints a summary (default: drop them)")
	f.StringVar(&o.state, "state", "", "a JSON `FILE` with the task's state, sent as XML at the end of the request")
	f.StringArrayVar(&o.inject, "inject", nil, "`TEXT` to add at the end of the request; may be repeated")
	f.StringVar(&o.store, "store", "", "a `DIR` or redis:// URL that keeps sessions and summaries (default: memory)")
	f.StringVar(&o.session, "session", "", "the conversation's `ID` in the store, by which a later run carries on")
	choiceFlag(cmd, &o.cache, "cache", "`WHEN` to place cache markers: on, off, or auto for all but the input's own format", "auto", "on", "off")
	choiceFlag(cmd, &o.cacheTTL, "cache-ttl", "the `LIFETIME` of placed markers: 5m or 1h (Anthropic), 30m or 12h (OpenAI)", "5m", "1h", "30m", "12h")
	choiceFlag(cmd, &o.appendOnly, "append-only", "`WHEN` state and injections stay where they were first sent: on, off or auto (default auto)", "auto", "on", "off")
	f.BoolVar(&o.strict, "strict", false, "fail on a broken rule in place of repairing it")
	f.StringVar(&o.meta, "meta", "", "write sizes, repairs, losses and breaks to `FILE` as JSON")
}

// check refuses flags that contradict each other. outputs are the files that the
// command writes beside that of --meta.
func (o *options) check(path string, outputs ...string) error {
	switch {
	case o.session != "" && o.store == "":
		return errors.New("--session needs --store, since nothing else outlives the command")
	case strings.Contains(o.store, "://") && !isRedis(o.store):
		return errors.New("--store takes a folder, or a redis:// or rediss:// URL")
	case o.cache == "off" && o.cacheTTL != "":
		return errors.New("--cache-ttl is the lifetime of markers that --cache off does not place")
	case o.state == input.Stdin && path == input.Stdin:
		return errors.New("FILE and --state cannot both be standard input")
	}
	for _, out := range append(outputs, o.meta) {
		if out == "-" {
			return errors.New("standard output is taken by the result; name a file in place of -")
		}
		if sameFile(out, path) || sameFile(out, o.state) {
			return fmt.Errorf("%s is an input, and would be overwritten", out)
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && x.Mode().IsRegular() && os.SameFile(x, y)
}

package main

import (
	"context"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"
)

// newLogger returns a logger that reports the library's warnings in the command's own form.
func newLogger(cmd *cobra.Command) *slog.Logger { return slog.New(warnings{cmd}) }

type warnings struct{ cmd *cobra.Command }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
func (w warnings) WithAttrs([]slog.Attr) slog.Handler             { return w }
func (w warnings) WithGroup(string) slog.Handler                  { return w }

func (w warnings) Handle(_ context.Context, r slog.Record) error {
	text := r.Message
	for a := range r.Attrs {
		if a.Key == "error" {
			text += ": " + a.Value.String()
		} else {
			text += " (" + a.String() + ")"
		}
	}
	report(w.cmd, "warning: %s", strings.TrimPrefix(text, "chef: "))
	return nil
}

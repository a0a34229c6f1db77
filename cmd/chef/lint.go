package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/cmd/chef/internal/input"
	"github.com/contextchef/contextchef/cmd/chef/internal/show"
)

func newLint() *cobra.Command {
	var r route
	cmd := &cobra.Command{
		Use:   "lint FILE...",
		Short: "List the provider rules that a body breaks",
		Long: `Lint names each broken rule with its JSON path and the remedy, and prints nothing
for a clean body. An error is a rule that the provider enforces, and makes the
exit status 1. A warning is a rule whose evidence is weak, and does not.`,
		Example: `  chef lint request.json --model claude-opus-4-6
  chef compile conversation.json --to gemini | chef lint -`,
		Args: someFiles,
		RunE: work(r.lint),
	}
	r.addFrom(cmd)
	return cmd
}

func (r *route) lint(cmd *cobra.Command, paths []string) (status error) {
	for _, path := range paths {
		file, violations, err := r.violations(cmd, path)
		if err != nil {
			report(cmd, "%v", err)
			status = errReported
		}
		for _, v := range violations {
			level := "warning"
			if !v.Warning {
				level, status = "error", errReported
			}
			place := file.Name
			if v.Path != "" {
				place += ": " + file.Locate(v.Path)
			}
			line := fmt.Sprintf("%s: %s: %s [%s]", place, level, v.Message, v.Rule)
			if _, err := fmt.Fprintf(cmd.OutOrStdout(), "%s\n    remedy: %s\n", show.Line(line), show.Line(v.Remedy)); err != nil {
				return err
			}
		}
	}
	return status
}

func (r *route) violations(cmd *cobra.Command, path string) (input.Conversation, []adapters.Violation, error) {
	file, err := input.Read(path, cmd.InOrStdin())
	if err != nil {
		return file, nil, err
	}
	format := r.from
	if format == "" {
		if format, err = adapters.Detect(file.JSON); err != nil {
			return file, nil, file.Wrap(err)
		}
	}
	provider, err := adapters.ForFormat(format, r.model, 0)
	if err != nil {
		return file, nil, err
	}
	violations, err := provider.Lint(file.JSON)
	return file, violations, file.Wrap(err)
}

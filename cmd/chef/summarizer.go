package main

import (
	"cmp"
	"context"
	"io"
	"os/exec"
	"runtime"
	"strings"
	"sync"

	"github.com/contextchef/contextchef/chef/janitor"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/tokens"
	"github.com/contextchef/contextchef/internal/limits"
	"github.com/contextchef/contextchef/internal/textfile"
)

// summarizer runs the user's shell command, and keeps count of what it was given.
type summarizer struct {
	command string
	stderr  io.Writer
	counter tokens.Counter

	mu           sync.Mutex
	calls, input int
}

func (s *summarizer) summarize(ctx context.Context, msgs []message.Message) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	text := janitor.Transcript(msgs)
	s.calls, s.input = s.calls+1, s.input+s.counter.Text(text)

	out, err := s.run(ctx, text)
	if err == nil {
		out, err = textfile.Decode(out)
	}
	if err != nil {
		return "", cmp.Or(ctx.Err(), err)
	}
	return string(out), nil
}

func (s *summarizer) run(ctx context.Context, text string) ([]byte, error) {
	shell, flag := "sh", "-c"
	if runtime.GOOS == "windows" {
		shell, flag = "cmd", "/C"
	}
	cmd := exec.CommandContext(ctx, shell, flag, s.command)
	cmd.Stdin, cmd.Stderr = strings.NewReader(text), s.stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	// Ending the shell does not end its children, which may hold the pipe open.
	defer context.AfterFunc(ctx, func() { stdout.Close() })()
	out, err := limits.ReadAll(stdout)
	stdout.Close()
	return out, cmp.Or(err, cmd.Wait())
}

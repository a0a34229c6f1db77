// Package input reads the files that the command is given: conversations in any
// of their three spellings, and JSON state.
package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/contextchef/contextchef/internal/limits"
	"github.com/contextchef/contextchef/internal/textfile"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Name returns what reports call the file at path.
func Name(path string) string {
	if path == Stdin {
		return "standard input"
	}
	return path
}

// read returns the file as UTF-8. Its errors do not name the file.
func read(path string, stdin io.Reader) (text []byte, err error) {
	defer func() {
		if inner, ok := errors.AsType[*fs.PathError](err); ok {
			err = inner.Err
		}
	}()
	if path != Stdin {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		if info, err := f.Stat(); err == nil && info.Size() > limits.Bytes {
			return nil, limits.CheckSize(int(info.Size()))
		}
		stdin = f
	}
	if text, err = limits.ReadAll(stdin); err != nil {
		return nil, err
	}
	if text, err = textfile.Decode(text); err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("the input is empty")
	}
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return nil, fmt.Errorf("line %d: a NUL byte, which JSON never holds; save the file as UTF-8", lineAt(text, at))
	}
	return text, limits.CheckDepth(string(text))
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }

// State reads a file that holds one JSON value.
func State(path string, stdin io.Reader) (state json.RawMessage, err error) {
	text, err := read(path, stdin)
	if err == nil {
		err = json.Unmarshal(text, &state)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("malformed JSON at line %d: %w", lineAt(text, max(0, int(syntax.Offset)-1)), err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Name(path), err)
	}
	return state, nil
}

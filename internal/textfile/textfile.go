// Package textfile turns the bytes of a file into UTF-8 text.
package textfile

import (
	"bytes"
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns data as UTF-8 with no byte order mark. It takes UTF-8, and
// UTF-16 that opens with a mark. Line ends stay as they are.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	if err != nil {
		return nil, fmt.Errorf("line %d: %w; save the file as UTF-8", bytes.Count(text, []byte("\n"))+1, err)
	}
	return text, nil
}

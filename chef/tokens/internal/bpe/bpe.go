// Package bpe counts the tokens that tiktoken-go would give, faster.
//
// Nearly all of tiktoken-go's time goes to the regular expression that cuts text
// into pieces. This package makes the same cuts with a scanner, has tiktoken-go
// merge each distinct piece once, and remembers the counts of pieces, of the
// words that they make up and of whole texts.
package bpe

import (
	"sync"

	"github.com/contextchef/contextchef/chef/tokens/internal/tally"
)

// Encoding is a vocabulary and its rule for cutting text. It loads on first use
// and is safe for concurrent use.
type Encoding struct {
	file string
	// cased selects the cuts of o200k_base, which tell capitals from small letters.
	cased bool

	once  sync.Once
	vocab *vocabulary

	// A text is cut into words, and a word into pieces.
	texts, words, pieces *tally.Table
}

// OpenAI's encodings.
var (
	O200K  = &Encoding{file: "o200k_base.tiktoken", cased: true}
	CL100K = &Encoding{file: "cl100k_base.tiktoken"}
)

// shortText is the length below which a text is quicker to count than to keep.
const shortText = 16

func (e *Encoding) load() {
	e.vocab = loadVocabulary(e.file)
	e.texts, e.words, e.pieces = new(tally.Table), new(tally.Table), new(tally.Table)
}

// Count returns the number of tokens in text. Special-token text is ordinary,
// and each invalid byte counts as U+FFFD, which is how JSON carries it.
func (e *Encoding) Count(text string) int {
	if text == "" {
		return 0
	}
	e.once.Do(e.load)
	if len(text) < shortText {
		return e.count(text)
	}
	key := tally.Key(text)
	n := e.texts.Get(key)
	if n == 0 {
		n = e.count(text)
		e.texts.Put(key, n)
	}
	return n
}

func (e *Encoding) count(text string) int {
	total := 0
	for start, end := 0, 0; start < len(text); start = end {
		end = nextWord(text, start)
		key := tally.Piece(text, start, end)
		n := e.words.Get(key)
		if n == 0 {
			n = e.countPieces(text[start:end])
			e.words.Put(key, n)
		}
		total += n
	}
	return total
}

func (e *Encoding) countPieces(text string) int {
	total := 0
	for start, end := 0, 0; start < len(text); start = end {
		if end = cutPlainWord(text, start); end == start {
			end = cut(text, start, e.cased)
		}
		if end-start == 1 {
			total++
			continue
		}
		key := tally.Piece(text, start, end)
		n := e.pieces.Get(key)
		if n == 0 {
			n = e.vocab.count(text[start:end])
			e.pieces.Put(key, n)
		}
		total += n
	}
	return total
}

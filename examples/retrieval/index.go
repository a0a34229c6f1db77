package main

import (
	"context"
	"slices"
	"strings"
	"unicode"
)

type passage struct{ source, text string }

type index []passage

var handbook = index{
	{"refunds.md", "A refund reaches the card within five working days."},
	{"shipping.md", "Shipping is free for orders over 50 euros."},
	{"warranty.md", "Every device has a warranty of two years."},
}

// search returns the passages that share a word with the query.
func (x index) search(_ context.Context, query string) ([]passage, error) {
	wanted := words(query)
	var found []passage
	for _, p := range x {
		if slices.ContainsFunc(words(p.text), func(w string) bool { return slices.Contains(wanted, w) }) {
			found = append(found, p)
		}
	}
	return found, nil
}

// words leaves out the short ones, which match everything.
func words(text string) []string {
	all := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.DeleteFunc(all, func(w string) bool { return len(w) < 4 })
}

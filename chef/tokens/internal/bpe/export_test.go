package bpe

// Forget empties the caches.
func (e *Encoding) Forget() {
	e.once.Do(e.load)
	e.texts.Clear()
	e.words.Clear()
	e.pieces.Clear()
}

// Reload loads the vocabulary again and discards it.
func (e *Encoding) Reload() { loadVocabulary(e.file) }

// Fresh returns the same encoding, not yet used.
func (e *Encoding) Fresh() *Encoding { return &Encoding{file: e.file, cased: e.cased} }

// Loaded reports whether the vocabulary is in memory.
func (e *Encoding) Loaded() bool { return e.vocab != nil }

package bpe

// ForgetTexts empties the cache of whole texts.
func (e *Encoding) ForgetTexts() {
	e.once.Do(e.load)
	e.texts.Clear()
}

// Forget empties both caches.
func (e *Encoding) Forget() {
	e.ForgetTexts()
	e.pieces.Clear()
}

// Reload loads the vocabulary again and discards it.
func (e *Encoding) Reload() { loadVocabulary(e.file) }

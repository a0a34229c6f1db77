package encode

import (
	"sync"

	"github.com/contextchef/contextchef/adapters/internal/wire"
)

// scratch is the memory that one request needs in proportion to its length, and
// that the next can use again.
type scratch struct {
	mended, paired []wire.Entry
	pieces         []placed
	ids            ids
}

var scratches = sync.Pool{New: func() any { return &scratch{ids: ids{}} }}

func (s *scratch) release() {
	// Clearing takes time in proportion to the largest size that there ever was.
	if cap(s.mended)+cap(s.pieces)+len(s.ids) > 1<<15 {
		return
	}
	clear(s.mended[:cap(s.mended)])
	clear(s.paired[:cap(s.paired)])
	clear(s.pieces[:cap(s.pieces)])
	clear(s.ids)
	scratches.Put(s)
}

// room returns the buffer, emptied and with room for n elements.
func room[T any](buffer *[]T, n int) []T {
	if cap(*buffer) < n || cap(*buffer) > 4*n+64 {
		*buffer = make([]T, 0, n+n/4)
	}
	return (*buffer)[:0]
}

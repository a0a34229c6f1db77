package chef

import (
	"sync/atomic"

	"github.com/contextchef/contextchef/chef/memory"
)

// drafts holds what the latest call of each phase decided. An output carries that
// itself, unless middleware built a new one from its fields.
type drafts struct {
	overflow atomic.Pointer[overflowDraft]
	view     atomic.Pointer[memory.View]
	tail     atomic.Pointer[tailDraft]
}

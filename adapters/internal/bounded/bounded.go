// Package bounded is a cache whose size has a ceiling.
package bounded

import "sync"

// entryCost stands for what an entry takes beyond its stated size.
const entryCost = 256

// Cache keeps two generations of entries, each of at most Limit bytes. A hit
// moves an entry to the young one, so what is in use survives. It is safe for
// concurrent use.
type Cache[K comparable, V any] struct {
	Limit int

	mu         sync.Mutex
	size       int
	young, old map[K]entry[K, V]
}

// entry repeats its key, because the key of a look-up may be a slice of a much
// larger text that must not be kept alive.
type entry[K comparable, V any] struct {
	key   K
	value V
	size  int
}

// Get returns the value kept under key.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, ok := c.young[key]
	if !ok {
		if e, ok = c.old[key]; ok {
			c.add(e)
		}
	}
	return e.value, ok
}

// Put keeps a value that takes about size bytes, unless it is too large.
func (c *Cache[K, V]) Put(key K, value V, size int) {
	if size += entryCost; size > c.Limit {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.add(entry[K, V]{key, value, size})
}

func (c *Cache[K, V]) add(e entry[K, V]) {
	if c.young == nil || c.size+e.size > c.Limit {
		c.old, c.young, c.size = c.young, map[K]entry[K, V]{}, 0
	}
	c.young[e.key] = e
	c.size += e.size
}

package transport

import "sync"

// tasks counts goroutines. Unlike a [sync.WaitGroup], it lets one start while
// another caller waits, as happens when a server shuts down under load.
type tasks struct {
	mu      sync.Mutex
	running int
	idle    chan struct{} // closed when running drops to zero
}

func (t *tasks) start(task func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.running++; t.running == 1 {
		t.idle = make(chan struct{})
	}
	go func() {
		defer t.done()
		task()
	}()
}

func (t *tasks) done() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.running--; t.running == 0 {
		close(t.idle)
	}
}

func (t *tasks) wait() {
	t.mu.Lock()
	idle := t.idle
	t.mu.Unlock()
	if idle != nil {
		<-idle
	}
}

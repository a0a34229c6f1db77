package transport

import (
	"bytes"
	"context"
	"crypto/sha256"
	"net/http"
	"reflect"
	"slices"
	"sync"
	"time"
	"unsafe"
)

const (
	retryCount     = "X-Stainless-Retry-Count"
	idempotencyKey = "Idempotency-Key"

	// The SDKs wait for a minute at most.
	keepFor   = 2 * time.Minute
	keepCount = 1024
	keepBytes = 64 << 20
)

func retryable(resp *http.Response) bool {
	switch resp.StatusCode {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	}
	return resp.StatusCode >= http.StatusInternalServerError || resp.Header.Get("X-Should-Retry") == "true"
}

// caller tells one call of an SDK from another with the same body, whose chef
// might have been given another user's data.
type caller struct {
	// getBody is the address of the request's GetBody closure. An SDK makes one for
	// each call, and its attempts share that, though not their contexts.
	getBody unsafe.Pointer
	ctx     context.Context // nil unless it can be compared
}

func callerOf(req *http.Request) caller {
	c := caller{getBody: *(*unsafe.Pointer)(unsafe.Pointer(&req.GetBody))}
	if ctx := req.Context(); reflect.TypeOf(ctx).Kind() == reflect.Pointer || ctx == context.Background() {
		c.ctx = ctx
	}
	return c
}

// failure is a compiled request that did not get through.
type failure struct {
	caller   caller
	session  string
	body     []byte
	envelope [sha256.Size]byte
	compiled *compiled
	timer    *time.Timer
	release  func(*compiled)
}

// envelope stands for the URL and the headers, which hold credentials.
func envelope(req *http.Request) [sha256.Size]byte {
	buf := bytes.NewBufferString(req.URL.String() + "\n")
	perAttempt := map[string]bool{retryCount: true, "Traceparent": true, "Tracestate": true, "X-Stainless-Timeout": true}
	_ = req.Header.WriteSubset(buf, perAttempt) // a buffer cannot fail
	return sha256.Sum256(buf.Bytes())
}

func (f *failure) retriedBy(x *exchange) bool {
	sameCall := f.caller.getBody != nil && f.caller.getBody == x.caller.getBody
	sameOwner := f.session != "" || f.caller.ctx != nil && f.caller.ctx == x.caller.ctx
	return (sameCall || sameOwner) && f.session == x.info.Session && bytes.Equal(f.body, x.body) && f.envelope == envelope(x.info.HTTP)
}

// failures keeps compiled requests for the retries that are likely to follow.
type failures struct {
	mu    sync.Mutex
	list  []*failure // oldest first
	bytes int
}

func (fs *failures) keep(x *exchange, c *compiled) {
	f := &failure{caller: x.caller, session: x.info.Session, body: bytes.Clone(x.body), envelope: envelope(x.info.HTTP), compiled: c, release: x.t.release}
	fs.mu.Lock()
	defer fs.mu.Unlock()
	for len(fs.list) >= keepCount || len(fs.list) > 0 && fs.bytes+len(f.body) > keepBytes {
		fs.drop(0)
	}
	fs.list, fs.bytes = append(fs.list, f), fs.bytes+len(f.body)
	f.timer = time.AfterFunc(keepFor, func() {
		fs.mu.Lock()
		defer fs.mu.Unlock()
		if i := slices.Index(fs.list, f); i >= 0 {
			fs.drop(i)
		}
	})
}

// take returns what was compiled for an earlier attempt at x, or nil.
func (fs *failures) take(x *exchange) *compiled {
	if x.info.HTTP.Header.Get(retryCount) == "0" {
		return nil
	}
	fs.mu.Lock()
	defer fs.mu.Unlock()
	for i, f := range slices.Backward(fs.list) {
		if f.retriedBy(x) {
			return fs.remove(i).compiled
		}
	}
	return nil
}

func (fs *failures) expire() {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	for len(fs.list) > 0 {
		fs.drop(0)
	}
}

func (fs *failures) drop(i int) {
	f := fs.remove(i)
	f.release(f.compiled)
}

func (fs *failures) remove(i int) *failure {
	f := fs.list[i]
	f.timer.Stop()
	fs.list, fs.bytes = slices.Delete(fs.list, i, i+1), fs.bytes-len(f.body)
	return f
}

package transport

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/contextchef/contextchef/adapters"
	"github.com/contextchef/contextchef/internal/limits"
)

const reportTimeout = 10 * time.Second

func isEventStream(resp *http.Response) bool {
	return strings.HasPrefix(strings.ToLower(resp.Header.Get("Content-Type")), "text/event-stream")
}

// watch makes resp give tools their names back and report its usage. The chef is
// released when the reply ends.
func (x *exchange) watch(c *compiled, resp *http.Response) {
	names := renamer{c.payload.ToolNames(), namePaths[x.info.Format]}
	wantsUsage, renames := c.cfg.Session != "" || x.t.cfg.OnUsage != nil, len(names.original) > 0
	if compressed(resp.Header) || !wantsUsage && !renames {
		x.t.release(c)
		return
	}
	ended := func(reply []byte) {
		defer x.t.release(c)
		if wantsUsage {
			x.report(c, resp, reply)
		}
	}
	events := isEventStream(resp)
	if events || x.api.streams && !renames {
		resp.Body = &recorder{body: resp.Body, ended: ended}
		if renames {
			resp.Body, resp.ContentLength = renameEvents(resp.Body, names), -1
			resp.Header.Del("Content-Length")
		}
		return
	}
	reply, body, err := peek(resp.Body, resp.ContentLength, limits.Bytes)
	if resp.Body = body; err == nil && renames && len(reply) <= limits.Bytes {
		renamed := names.apply(string(reply))
		resp.Body, resp.ContentLength = io.NopCloser(strings.NewReader(renamed)), int64(len(renamed))
		resp.Header.Set("Content-Length", strconv.Itoa(len(renamed)))
	}
	ended(reply)
}

func (x *exchange) decodeReply(resp *http.Response, body []byte) (adapters.Reply, error) {
	if isEventStream(resp) || x.api.streams {
		return x.api.provider.DecodeStream(bytes.NewReader(body))
	}
	return x.api.provider.DecodeReply(body)
}

func (x *exchange) report(c *compiled, resp *http.Response, body []byte) {
	// A reply that cannot be read is the SDK's to complain of, and one that broke
	// off may have given its usage first.
	reply, _ := x.decodeReply(resp, body)
	if reply.Usage.Prompt <= 0 {
		return
	}
	// Callers often cancel as soon as they have the last event.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(x.context()), reportTimeout)
	defer cancel()
	if err := c.chef.ReportUsage(ctx, reply.Usage); err != nil {
		x.t.logger().WarnContext(ctx, "transport: the reply's usage was not saved", "error", err)
	}
	if x.t.cfg.OnUsage != nil {
		x.t.cfg.OnUsage(ctx, c.payload, reply.Usage)
	}
}

// recorder passes a stream on as it arrives, and hands a copy to ended when it
// stops or is closed, so that usage is saved before the caller's next turn.
type recorder struct {
	body  io.ReadCloser
	ended func([]byte)

	mu   sync.Mutex // Close may interrupt a Read
	seen []byte
}

func (r *recorder) Read(p []byte) (int, error) {
	n, err := r.body.Read(p)
	r.mu.Lock()
	if r.ended != nil && len(r.seen) < limits.Bytes {
		r.seen = append(r.seen, p[:n]...)
	}
	r.mu.Unlock()
	if err != nil {
		r.end()
	}
	return n, err
}

func (r *recorder) Close() error {
	defer r.end()
	return r.body.Close()
}

func (r *recorder) end() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ended, seen := r.ended, r.seen; ended != nil {
		r.ended, r.seen = nil, nil
		ended(seen)
	}
}

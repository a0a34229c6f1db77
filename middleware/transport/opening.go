package transport

import (
	"bytes"
	"io"
	"time"

	"github.com/tidwall/gjson"
)

// A Responses stream refuses a prompt that is too long with an event, under status
// 200 and after events that only announce the response. Those are held back, so that
// a retry can take their place. The provider needs longer for a larger prompt.
const (
	holdBase    = 250 * time.Millisecond
	holdPerByte = 10 * time.Microsecond
)

// peekOpening reads a Responses stream up to its first event with any news, but for
// no longer than patience, and returns the lines up to there. The returned body gives
// all that the original would have.
func peekOpening(body io.ReadCloser, patience time.Duration) (lines []byte, again io.ReadCloser) {
	timer := time.NewTimer(patience)
	defer timer.Stop()
	var data []byte
	var events opening
	rest := io.Reader(body)
	for waiting := true; waiting; {
		pending := startRead(body)
		select {
		case <-timer.C:
			rest, waiting = io.MultiReader(pending, body), false
		case <-pending.done:
			data = append(data, pending.data...)
			if waiting = !events.over(data) && len(data) < maxErrorBody; pending.err != nil {
				rest, waiting = failingReader{pending.err}, false
			}
		}
	}
	return data[:events.read], readCloser{io.MultiReader(bytes.NewReader(data), rest), body}
}

// opening follows the start of a stream as it grows.
type opening struct {
	read  int    // the length of the lines seen
	event []byte // the data of the event that is under way
}

// over reports whether data holds a whole event that is more than an announcement.
func (o *opening) over(data []byte) bool {
	for line := range bytes.Lines(data[o.read:]) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break
		}
		o.read += len(line)
		if value, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			o.event = append(o.event, value...)
		} else if len(o.event) > 0 && len(bytes.TrimSpace(line)) == 0 {
			switch gjson.GetBytes(o.event, "type").Str {
			case "response.created", "response.queued", "response.in_progress":
				o.event = o.event[:0]
			default:
				return true
			}
		}
	}
	return false
}

// pendingRead is one Read that goes on when nobody waits for it any more. Closing
// the body ends it.
type pendingRead struct {
	done chan struct{}
	data []byte
	err  error
}

func startRead(r io.Reader) *pendingRead {
	p := &pendingRead{done: make(chan struct{}), data: make([]byte, 4096)}
	go func() {
		defer close(p.done)
		n, err := r.Read(p.data)
		p.data, p.err = p.data[:n], err
	}()
	return p
}

// Read gives what the pending Read brought, and then its error or [io.EOF].
func (p *pendingRead) Read(buf []byte) (int, error) {
	<-p.done
	n := copy(buf, p.data)
	switch p.data = p.data[n:]; {
	case len(p.data) > 0:
		return n, nil
	case p.err != nil:
		return n, p.err
	}
	return n, io.EOF
}

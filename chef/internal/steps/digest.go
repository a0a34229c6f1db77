package steps

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/contextchef/contextchef/chef/message"
)

// Digest identifies a run of messages and their pins. The salt tells one use
// from another.
func Digest(salt string, msgs []message.Message) string {
	h := sha256.New()
	h.Write([]byte(salt))
	var buf [1 + sha256.Size]byte
	for _, m := range msgs {
		d := m.Digest()
		copy(buf[1:], d[:])
		buf[0] = 0
		if m.Pinned() {
			buf[0] = 1
		}
		h.Write(buf[:])
	}
	return hex.EncodeToString(h.Sum(buf[:0])[:16])
}

package jupyter

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/clrepl/clrepl/internal/front/jupyter/zmtp"
)

const protocolVersion, delimiter = "5.3", "<IDS|MSG>"

// object is a JSON object whose values are encoded already.
type object map[string]json.RawMessage

// encoded is for values of this package's making, which cannot fail.
func encoded[T any](value T) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}

// request is a message whose signature is right.
type request struct {
	from    *zmtp.Peer
	route   [][]byte
	header  json.RawMessage
	kind    string
	content content
}

// content has the fields of every request that the kernel answers.
type content struct {
	Code         string `json:"code"`
	Cursor       int    `json:"cursor_pos"`
	Silent       bool   `json:"silent"`
	StoreHistory bool   `json:"store_history"`
	StopOnError  bool   `json:"stop_on_error"`
	Restart      bool   `json:"restart"`
}

// wire signs and checks messages.
type wire struct {
	key     []byte
	session string

	mu   sync.Mutex
	seen map[string]bool // signatures, so that a message which was overheard cannot be sent again
}

// sign gives nothing if there is no key, which is how a connection file turns signing off.
func (w *wire) sign(parts [][]byte) []byte {
	if len(w.key) == 0 {
		return nil
	}
	mac := hmac.New(sha256.New, w.key)
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (w *wire) parse(from *zmtp.Peer, frames [][]byte) (*request, error) {
	start := slices.IndexFunc(frames, func(frame []byte) bool { return string(frame) == delimiter })
	if start < 0 || len(frames) < start+6 {
		return nil, errors.New("it lacks some of its parts")
	}
	signature, parts := frames[start+1], frames[start+2:start+6]
	if len(w.key) > 0 && !hmac.Equal(signature, w.sign(parts)) {
		return nil, errors.New("its signature is wrong")
	}
	w.mu.Lock()
	repeated := len(w.key) > 0 && w.seen[string(signature)]
	w.seen[string(signature)] = true
	w.mu.Unlock()
	if repeated {
		return nil, errors.New("it has come before")
	}
	var header struct {
		Kind string `json:"msg_type"`
	}
	r := &request{from: from, route: frames[:start], header: parts[0], content: content{StoreHistory: true, StopOnError: true}}
	err := errors.Join(json.Unmarshal(parts[0], &header), json.Unmarshal(parts[3], &r.content))
	r.kind = header.Kind
	return r, err
}

func (w *wire) frames(route [][]byte, kind string, parent json.RawMessage, body object) [][]byte {
	header := encoded(map[string]string{
		"msg_id": rand.Text(), "session": w.session, "username": "clrepl", "msg_type": kind, "version": protocolVersion,
		"date": time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"),
	})
	parts := [][]byte{header, parent, []byte("{}"), encoded(body)}
	return slices.Concat(route, [][]byte{[]byte(delimiter), w.sign(parts)}, parts)
}

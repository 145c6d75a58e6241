package zmtp

import (
	"net"
	"slices"
	"sync"
	"time"
)

const (
	// A peer may fall behind by mostPieces messages, of which a long one counts once for each pieceSize: 128 MiB at most.
	mostPieces, pieceSize = 4096, 32 << 10
	// grace is how long a peer that is so far behind may take no bytes at all, and how long a closing one has to take the rest.
	grace = 500 * time.Millisecond
)

// outbox writes to a connection on a goroutine of its own, so that a peer which stops reading holds up nobody.
type outbox struct {
	conn    net.Conn
	sending sync.Mutex    // keeps a message's pieces together
	pieces  chan []byte   // an empty one ends the connection
	ended   chan struct{} // closed once the connection is
}

func newOutbox(conn net.Conn) *outbox {
	o := &outbox{conn: conn, pieces: make(chan []byte, mostPieces), ended: make(chan struct{})}
	go o.deliver()
	return o
}

func (o *outbox) deliver() {
	defer close(o.ended)
	defer o.conn.Close()
	for piece := <-o.pieces; len(piece) > 0; piece = <-o.pieces {
		if _, err := o.conn.Write(piece); err != nil {
			return
		}
	}
}

// write queues bytes, which must not change afterwards. When the queue is full, a peer that is only slow sets the pace,
// and loses nothing. One that has stopped is dropped; ZeroMQ connects it again.
func (o *outbox) write(data []byte) {
	o.sending.Lock()
	defer o.sending.Unlock()
	for piece := range slices.Chunk(data, pieceSize) {
		o.queue(piece)
	}
}

func (o *outbox) queue(piece []byte) {
	select {
	case o.pieces <- piece:
	case <-o.ended:
	case <-time.After(grace):
		o.conn.Close()
	}
}

func (o *outbox) close() {
	_ = o.conn.SetWriteDeadline(time.Now().Add(grace)) // it fails only if the connection is closed already
	o.queue(nil)
	<-o.ended
}

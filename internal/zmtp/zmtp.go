// Package zmtp is the listening side of ZeroMQ's wire protocol, version 3.0 without encryption: enough to answer each peer
// on its own connection, and to publish to all. go-zeromq/zmq4 does not serve, as bytes from anyone can stop it: it allocates
// whatever a frame claims to need, and accepts no further peer while one is silent.
package zmtp

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"math"
	"net"
	"sync"
	"time"
)

const (
	// mostBytes and mostFrames bound a message, which is read before anything is known of its sender.
	mostBytes, mostFrames = 128 << 20, 1024
	// patience is for a peer to say who it is, or to take a message.
	patience = 20 * time.Second

	greetingSize = 64
	// The flags of a frame.
	more, long, command = 1, 2, 4
)

// Socket is a listener and its peers.
type Socket struct {
	listener net.Listener
	kind     string
	handle   func(*Peer, [][]byte)

	mu    sync.Mutex
	peers map[*Peer]bool // whether it has been greeted
}

// Listen serves a kind of socket, such as ROUTER. It calls handle for each message, on a goroutine of its peer.
func Listen(network, address, kind string, handle func(from *Peer, frames [][]byte)) (*Socket, error) {
	listener, err := net.Listen(network, address)
	if err != nil {
		return nil, err
	}
	s := &Socket{listener: listener, kind: kind, handle: handle, peers: map[*Peer]bool{}}
	go s.accept()
	return s, nil
}

func (s *Socket) accept() {
	for {
		conn, err := s.listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // out of descriptors, until some peers time out
			time.Sleep(time.Second)
		default:
			go s.serve(&Peer{conn: conn, input: bufio.NewReader(conn)})
		}
	}
}

// serve drops a peer at its first fault.
func (s *Socket) serve(p *Peer) {
	s.mu.Lock()
	s.peers[p] = false
	s.mu.Unlock()
	defer func() {
		p.conn.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.peers, p)
	}()
	if p.greet(s.kind) != nil {
		return
	}
	s.mu.Lock()
	s.peers[p] = true
	s.mu.Unlock()
	for {
		frames, isCommand, err := p.receive()
		if err != nil {
			return
		}
		if !isCommand {
			s.handle(p, frames)
		}
	}
}

// Publish sends to every peer. A subscriber drops by itself what it has not asked for.
func (s *Socket) Publish(frames [][]byte) {
	s.mu.Lock()
	peers := maps.Clone(s.peers)
	s.mu.Unlock()
	for p, greeted := range peers {
		if greeted {
			p.Send(frames)
		}
	}
}

// Close stops listening, and drops the peers.
func (s *Socket) Close() {
	s.listener.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	for p := range s.peers {
		p.conn.Close()
	}
}

// Peer is one connection.
type Peer struct {
	conn    net.Conn
	input   *bufio.Reader
	sending sync.Mutex
}

func (p *Peer) greet(kind string) error {
	const signature, versionAndMechanism = "\xff\x00\x00\x00\x00\x00\x00\x00\x01\x7f", "\x03\x00NULL"
	ours, theirs := make([]byte, greetingSize), make([]byte, greetingSize)
	copy(ours, signature+versionAndMechanism)
	ready := binary.BigEndian.AppendUint32([]byte("\x05READY\x0bSocket-Type"), uint32(len(kind)))
	p.write(appendFrame(ours, command, append(ready, kind...)))
	if err := p.conn.SetReadDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	if _, err := io.ReadFull(p.input, theirs); err != nil {
		return err
	}
	if theirs[0] != ours[0] || theirs[10] < ours[10] || !bytes.Equal(theirs[12:32], ours[12:32]) {
		return errors.New("the peer speaks another protocol")
	}
	frames, isCommand, err := p.receive()
	if err != nil || !isCommand || !bytes.HasPrefix(frames[0], ready[:len("\x05READY")]) {
		return errors.New("the peer is not ready")
	}
	return p.conn.SetReadDeadline(time.Time{})
}

func (p *Peer) receive() (frames [][]byte, isCommand bool, err error) {
	for room := uint64(mostBytes); ; {
		flags, err := p.input.ReadByte()
		var size [8]byte
		if first := len(size) - 1; err == nil {
			if flags&long != 0 {
				first = 0
			}
			_, err = io.ReadFull(p.input, size[first:])
		}
		claimed := binary.BigEndian.Uint64(size[:])
		if err != nil || claimed > room || len(frames) == mostFrames {
			return nil, false, cmp.Or(err, errors.New("the message is too large"))
		}
		var body bytes.Buffer // it grows only as bytes come
		if _, err := io.CopyN(&body, p.input, int64(claimed)); err != nil {
			return nil, false, err
		}
		if frames, room = append(frames, body.Bytes()), room-claimed; flags&more == 0 {
			return frames, flags&command != 0, nil
		}
	}
}

func appendFrame(data []byte, flags byte, body []byte) []byte {
	if len(body) <= math.MaxUint8 {
		return append(append(data, flags, byte(len(body))), body...)
	}
	return append(binary.BigEndian.AppendUint64(append(data, flags|long), uint64(len(body))), body...)
}

// Send drops a peer that does not take the message, as ZeroMQ drops the message.
func (p *Peer) Send(frames [][]byte) {
	var data []byte
	for i, frame := range frames {
		flags := byte(more)
		if i == len(frames)-1 {
			flags = 0
		}
		data = appendFrame(data, flags, frame)
	}
	p.write(data)
}

func (p *Peer) write(data []byte) {
	p.sending.Lock()
	defer p.sending.Unlock()
	err := p.conn.SetWriteDeadline(time.Now().Add(patience))
	if err == nil {
		_, err = p.conn.Write(data)
	}
	if err != nil {
		p.conn.Close()
	}
}

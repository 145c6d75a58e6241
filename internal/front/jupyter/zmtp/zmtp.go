// Package zmtp is the listening side of ZeroMQ's wire protocol, version 3.1 without encryption: enough to answer each peer
// on its own connection, and to publish to all. go-zeromq/zmq4 does not serve, as bytes from anyone can stop it: it allocates
// whatever a frame claims to need, and accepts no further peer while one is silent.
package zmtp

import (
	"errors"
	"maps"
	"net"
	"sync"
	"time"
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
			go s.serve(newPeer(conn))
		}
	}
}

// serve drops a peer at its first fault.
func (s *Socket) serve(p *Peer) {
	s.mu.Lock()
	s.peers[p] = false
	s.mu.Unlock()
	defer func() {
		p.close()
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
		frames, err := p.receive()
		if err != nil {
			return
		}
		s.handle(p, frames)
	}
}

// Publish sends to every peer. A subscriber drops by itself what it has not asked for.
func (s *Socket) Publish(frames [][]byte) {
	data := encode(frames)
	for p, greeted := range s.present() {
		if greeted {
			p.write(data)
		}
	}
}

func (s *Socket) present() map[*Peer]bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.peers)
}

// Close stops listening, and drops the peers once they have had a moment to take what is queued.
func (s *Socket) Close() {
	s.listener.Close()
	var closing sync.WaitGroup
	for p := range s.present() {
		closing.Go(p.close)
	}
	closing.Wait()
}

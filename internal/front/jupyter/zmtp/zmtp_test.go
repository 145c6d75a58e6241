package zmtp

import (
	"bytes"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
)

func echoing(t *testing.T) (s *Socket, dial func() *Peer) {
	s, err := Listen("tcp", "127.0.0.1:0", "REP", (*Peer).Send)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s, func() *Peer {
		conn, err := net.Dial("tcp", s.listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		p := newPeer(conn)
		t.Cleanup(p.close)
		return p
	}
}

func echoes(t *testing.T, p *Peer) {
	t.Helper()
	if err := p.greet("REQ"); err != nil {
		t.Fatal(err)
	}
	sent := [][]byte{{}, []byte("short"), bytes.Repeat([]byte("long"), 1000)}
	p.Send(sent)
	if got, err := p.receive(); err != nil || !slices.EqualFunc(got, sent, bytes.Equal) {
		t.Errorf("got %d frames and %v", len(got), err)
	}
}

func TestASilentPeerHoldsUpNoOther(t *testing.T) {
	_, dial := echoing(t)
	dial()
	echoes(t, dial())
}

func TestAMalformedPeerIsDroppedAndOthersAreServed(t *testing.T) {
	_, dial := echoing(t)
	for name, c := range map[string]struct {
		greets bool
		bytes  string
	}{
		"another protocol": {false, strings.Repeat("GET / HTTP/1.1\r\n", 4)},
		"a huge frame":     {true, "\x02\xff\xff\xff\xff\xff\xff\xff\xff"},
		"endless frames":   {true, strings.Repeat("\x01\x00", mostFrames+1)},
	} {
		p := dial()
		if c.greets {
			echoes(t, p)
		}
		p.write([]byte(c.bytes))
		if _, err := io.ReadAll(p.input); err != nil { // it returns when the peer is dropped
			t.Errorf("%s: %v", name, err)
		}
		echoes(t, dial())
	}
}

func TestAPingGetsItsPongEvenInsideAMessage(t *testing.T) {
	_, dial := echoing(t)
	p := dial()
	echoes(t, p)
	p.write([]byte("\x04\x05\x04PING" + "\x01\x01a" + "\x04\x0a\x04PING\x00\x09abc" + "\x00\x01b")) // the first is cut short
	const want = "\x04\x08\x04PONGabc" + "\x01\x01a\x00\x01b"
	got := make([]byte, len(want))
	if _, err := io.ReadFull(p.input, got); err != nil || string(got) != want {
		t.Errorf("got %q and %v", got, err)
	}
}

// publish sends so many messages of one MiB, and then an empty one.
func publish(s *Socket, messages int) {
	for range messages {
		s.Publish([][]byte{make([]byte, 1<<20)})
	}
	s.Publish([][]byte{{}})
}

// countPublished reads until the empty message, or until the peer is dropped.
func countPublished(p *Peer) (messages int) {
	for ; ; messages++ {
		if frames, err := p.receive(); err != nil || len(frames[0]) == 0 {
			return messages
		}
	}
}

func TestAPeerThatPausesHoldsUpNobodyAndLosesNothing(t *testing.T) {
	const messages = 50 // more than the system's buffers hold
	s, dial := echoing(t)
	paused := dial()
	echoes(t, paused)
	publish(s, messages)
	if got := countPublished(paused); got != messages {
		t.Errorf("it got %d messages", got)
	}
}

func TestAPeerThatStopsReadingIsDroppedAndOthersGetAll(t *testing.T) {
	const messages = 200 // more than its queue holds too
	s, dial := echoing(t)
	stopped, reading := dial(), dial()
	echoes(t, stopped)
	echoes(t, reading)
	go publish(s, messages)
	if all, some := countPublished(reading), countPublished(stopped); all != messages || some >= messages {
		t.Errorf("they got %d and %d messages", all, some)
	}
}

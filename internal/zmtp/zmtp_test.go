package zmtp

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
)

func echoing(t *testing.T) (dial func() *Peer) {
	s, err := Listen("tcp", "127.0.0.1:0", "REP", (*Peer).Send)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return func() *Peer {
		conn, err := net.Dial("tcp", s.listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		return &Peer{conn: conn, input: bufio.NewReader(conn)}
	}
}

func echoes(t *testing.T, p *Peer) {
	t.Helper()
	if err := p.greet("REQ"); err != nil {
		t.Fatal(err)
	}
	sent := [][]byte{{}, []byte("short"), bytes.Repeat([]byte("long"), 1000)}
	p.Send(sent)
	if got, _, err := p.receive(); err != nil || !slices.EqualFunc(got, sent, bytes.Equal) {
		t.Errorf("got %d frames and %v", len(got), err)
	}
}

func TestASilentPeerHoldsUpNoOther(t *testing.T) {
	dial := echoing(t)
	dial()
	echoes(t, dial())
}

func TestAMalformedPeerIsDroppedAndOthersAreServed(t *testing.T) {
	dial := echoing(t)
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

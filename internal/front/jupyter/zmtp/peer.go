package zmtp

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"net"
	"time"
)

const (
	// mostBytes and mostFrames bound a message, which is read before anything is known of its sender.
	mostBytes, mostFrames = 128 << 20, 1024
	// patience is for a peer to say who it is.
	patience = 20 * time.Second

	greetingSize = 64
	// The flags of a frame.
	more, long, command = 1, 2, 4
	// A command starts with the length of its name.
	readyName, pingName, pongName = "\x05READY", "\x04PING", "\x04PONG"
)

var errTooLarge = errors.New("the message is too large")

// Peer is one connection.
type Peer struct {
	*outbox
	input *bufio.Reader
}

func newPeer(conn net.Conn) *Peer { return &Peer{newOutbox(conn), bufio.NewReader(conn)} }

func (p *Peer) greet(kind string) error {
	const signature, versionAndMechanism = "\xff\x00\x00\x00\x00\x00\x00\x00\x01\x7f", "\x03\x01NULL"
	ours, theirs := make([]byte, greetingSize), make([]byte, greetingSize)
	copy(ours, signature+versionAndMechanism)
	ready := binary.BigEndian.AppendUint32([]byte(readyName+"\x0bSocket-Type"), uint32(len(kind)))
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
	flags, body, err := p.readFrame(mostBytes)
	if err != nil || flags&command == 0 || !bytes.HasPrefix(body, []byte(readyName)) {
		return errors.New("the peer is not ready")
	}
	return p.conn.SetReadDeadline(time.Time{})
}

func (p *Peer) readFrame(room int) (flags byte, body []byte, err error) {
	flags, err = p.input.ReadByte()
	var size [8]byte
	first := len(size) - 1
	if err == nil {
		if flags&long != 0 {
			first = 0
		}
		_, err = io.ReadFull(p.input, size[first:])
	}
	claimed := binary.BigEndian.Uint64(size[:])
	if err != nil || claimed > uint64(room) {
		return 0, nil, cmp.Or(err, errTooLarge)
	}
	var buffer bytes.Buffer // it grows only as bytes come
	_, err = io.CopyN(&buffer, p.input, int64(claimed))
	return flags, buffer.Bytes(), err
}

// receive gives the next message, and answers the commands that come before its end.
func (p *Peer) receive() (frames [][]byte, err error) {
	for room := mostBytes; ; {
		flags, body, err := p.readFrame(room)
		switch {
		case err != nil:
			return nil, err
		case flags&command != 0:
			p.answer(body)
			continue
		case len(frames) == mostFrames:
			return nil, errTooLarge
		}
		frames, room = append(frames, body), room-len(body)
		if flags&more == 0 {
			return frames, nil
		}
	}
}

// answer gives a PING its PONG, which repeats the context that follows the time to live. No other command needs one.
func (p *Peer) answer(body []byte) {
	const timeToLiveSize, longestContext = 2, 16
	if rest, isPing := bytes.CutPrefix(body, []byte(pingName)); isPing && len(rest) >= timeToLiveSize {
		context := rest[timeToLiveSize:min(len(rest), timeToLiveSize+longestContext)]
		p.write(appendFrame(nil, command, append([]byte(pongName), context...)))
	}
}

func appendFrame(data []byte, flags byte, body []byte) []byte {
	if len(body) <= math.MaxUint8 {
		return append(append(data, flags, byte(len(body))), body...)
	}
	return append(binary.BigEndian.AppendUint64(append(data, flags|long), uint64(len(body))), body...)
}

func encode(frames [][]byte) (data []byte) {
	for i, frame := range frames {
		flags := byte(more)
		if i == len(frames)-1 {
			flags = 0
		}
		data = appendFrame(data, flags, frame)
	}
	return data
}

// Send queues a message.
func (p *Peer) Send(frames [][]byte) { p.write(encode(frames)) }

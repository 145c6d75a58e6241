package plaintext

import (
	"bufio"
	"encoding/binary"
	"io"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

// charsetBytes is as much as the charset package looks at.
const charsetBytes = 1024

// IsEncoding reports whether Decode knows an encoding's name.
func IsEncoding(name string) bool {
	known, _ := charset.Lookup(name)
	return known != nil
}

// Decode gives a stream as UTF-8. If no encoding is named, the charset package chooses among UTF-8, UTF-16 and Windows-1252.
// It looks at only charsetBytes, and takes plain ASCII for Windows-1252, so it is asked where the ASCII ends.
func Decode(source io.Reader, encoding string) io.Reader {
	return &decoder{source: bufio.NewReader(source), encoding: encoding}
}

type decoder struct {
	source   *bufio.Reader
	encoding string
	decoded  io.Reader
}

func (d *decoder) Read(p []byte) (int, error) {
	if d.decoded != nil {
		return d.decoded.Read(p)
	}
	if _, err := d.source.Peek(1); err != nil {
		return 0, err
	}
	waiting, _ := d.source.Peek(min(len(p), d.source.Buffered()))
	if length := asciiLength(waiting); length > 0 && d.encoding == "" {
		return d.source.Read(p[:length])
	}
	start, err := d.source.Peek(charsetBytes)
	if err != nil && err != io.EOF {
		return 0, err
	}
	// The package ignores a letter at the very end of what it is shown.
	encoding, _, _ := charset.DetermineEncoding([]byte(string(start)+"\n"), "text/plain; charset="+d.encoding)
	d.decoded = encoding.NewDecoder().Reader(d.source)
	return d.decoded.Read(p)
}

// asciiLength takes eight bytes at a time, since every byte of a large CSV passes through it.
func asciiLength(text []byte) int {
	const highBits = 0x8080808080808080
	rest := text
	for len(rest) >= 8 && binary.LittleEndian.Uint64(rest)&highBits == 0 {
		rest = rest[8:]
	}
	for len(rest) > 0 && rest[0] < utf8.RuneSelf {
		rest = rest[1:]
	}
	return len(text) - len(rest)
}

package plaintext

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/net/html/charset"
)

// Edit changes the text that some bytes hold, as Decode reads it, and gives the result in the same encoding.
// It fails rather than lose a byte that has no character, or give bytes that Decode would read as another text.
func Edit(data []byte, change func(text string) (string, error)) ([]byte, error) {
	text := decodeAll(data)
	changed, err := change(text)
	switch {
	case err != nil:
		return nil, err
	case changed == text:
		return data, nil
	}
	for _, encoding := range []string{"", "utf-16le", "utf-16be", "windows-1252"} {
		if !bytes.Equal(encode(text, encoding), data) {
			continue
		}
		if result := encode(changed, encoding); decodeAll(result) == changed {
			return result, nil
		}
	}
	return nil, ErrEncoding
}

// ErrEncoding is Edit's error for bytes that it cannot write back.
var ErrEncoding = errors.New("its encoding is mixed or unknown, so some characters could be lost; save it as UTF-8")

func decodeAll(data []byte) string {
	text, _ := io.ReadAll(Decode(bytes.NewReader(data), "")) // memory can always be read, and bad bytes become U+FFFD
	return string(text)
}

// encode copies the bytes if no encoding is named. If it fails it gives others, which Edit notices.
func encode(text, name string) []byte {
	if name == "" {
		return []byte(text)
	}
	encoding, _ := charset.Lookup(name)
	data, _ := encoding.NewEncoder().Bytes([]byte(text))
	return data
}

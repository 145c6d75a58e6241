package plaintext

import (
	"errors"
	"strings"
	"testing"
)

func TestEditKeepsTheEncoding(t *testing.T) {
	far := strings.Repeat("x", charsetBytes)
	for _, c := range []struct {
		name, data, want string
		err              error
	}{
		{"ASCII", "a b", "ab", nil},
		{"UTF-8", "é 😀", "é😀", nil},
		{"UTF-8 with a mark", "\uFEFFé b", "\uFEFFéb", nil},
		{"UTF-8 with a late stray byte", "é" + far + " \xff", "é" + far + "\xff", nil},
		{"UTF-16LE", "\xff\xfe\xe9\x00 \x00\x3d\xd8\x00\xde", "\xff\xfe\xe9\x00\x3d\xd8\x00\xde", nil},
		{"UTF-16BE", "\xfe\xff\x00\xe9\x00 \x00b", "\xfe\xff\x00\xe9\x00b", nil},
		{"Windows-1252", "caf\xe9 \x80", "caf\xe9\x80", nil},
		{"a byte with no character, and no change", "\xe9\x81", "\xe9\x81", nil},
		{"a byte with no character", "\xe9 \x81", "", ErrEncoding},
		{"half a surrogate pair", "\xff\xfe \x00\x3d\xd8", "", ErrEncoding},
		{"Windows-1252 that would become UTF-8", "\xc3 \xa9", "", ErrEncoding},
	} {
		got, err := Edit([]byte(c.data), func(text string) (string, error) { return strings.ReplaceAll(text, " ", ""), nil })
		if string(got) != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s: got %q, %v; want %q, %v", c.name, got, err, c.want, c.err)
		}
	}
}

package plaintext

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestDecodeWhereverTheFirstLetterStands(t *testing.T) {
	for _, length := range []int{0, 1, 1023, 1024, 4095, 100_000} {
		ascii := strings.Repeat("a", length)
		for written, want := range map[string]string{"": "", "é": "é", "Zürich, 山\n": "Zürich, 山\n", "\xe9": "é", "Z\xfcrich \x80\n": "Zürich €\n"} {
			got, err := io.ReadAll(Decode(iotest.HalfReader(strings.NewReader(ascii+written)), ""))
			if string(got) != ascii+want || err != nil {
				t.Errorf("%q after %d bytes gave %q, %v", written, length, strings.TrimLeft(string(got), "a"), err)
			}
		}
	}
}

func TestDecodeByMarkOrName(t *testing.T) {
	for _, c := range []struct{ written, encoding, want string }{
		{"\xff\xfea\x00\xe9\x00", "", "\ufeffaé"},
		{"\xfe\xff\x00a\x00\xe9", "", "\ufeffaé"},
		{"a\x00\xe9\x00", "utf-16le", "aé"},
		{"aé", "windows-1252", "aÃ©"},
	} {
		if got, err := io.ReadAll(Decode(strings.NewReader(c.written), c.encoding)); string(got) != c.want || err != nil {
			t.Errorf("%q as %q gave %q, %v", c.written, c.encoding, got, err)
		}
	}
}

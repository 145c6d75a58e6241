package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestFormatReplacesAFileOnlyToChangeIt(t *testing.T) {
	for _, c := range []struct {
		name, data, want string
		status           int
	}{
		{"formatted", "x = 1\n", "x = 1\n", 0},
		{"Latin-1 with CRLF", "s='\xe9'#\xe8\r\n", "s = '\xe9' #\xe8\r\n", 0},
		{"UTF-16", "\xff\xfe-\x00 \x00\xe9\x00", "\xff\xfe-\x00\xe9\x00\n\x00", 0},
		{"no known encoding", "s='\xe9\x81'", "s='\xe9\x81'", scriptFailed},
	} {
		path := filepath.Join(t.TempDir(), "a.clv")
		if err := os.WriteFile(path, []byte(c.data), 0o600); err != nil {
			t.Fatal(err)
		}
		before, _ := os.Stat(path)
		os.SameFile(before, before) // Windows reads a file's identity only when it is first asked for
		status := formatFiles([]string{path})
		after, _ := os.Stat(path)
		got, _ := os.ReadFile(path)
		if isKept := os.SameFile(before, after); status != c.status || string(got) != c.want || isKept != (c.data == c.want) {
			t.Errorf("%s: got %q and status %d; the file was kept: %v", c.name, got, status, isKept)
		}
	}
}

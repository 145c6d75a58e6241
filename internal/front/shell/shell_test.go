package shell

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestEntriesEndWhereStatementsDo(t *testing.T) {
	want := []string{
		"1", "[1,\n2]", "if a { b() }\n\n# c\nelse { d() }", "if a { b() }", "elsewhere = 1", "m[\n:, 1]",
		":time for i in v {\n}", ":run (", "1 +)", "f(",
	}
	lines := &plainReader{input: bufio.NewReader(strings.NewReader(strings.Join(want, "\r\n"))), prompts: io.Discard}
	var got []string
	for entry, err := readEntry(lines, ""); err == nil; entry, err = readEntry(lines, "") {
		got = append(got, entry)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrap(t *testing.T) {
	for text, want := range map[string]string{
		"[1, 2]\n":                                "[1, 2]\n",
		" [100, 200, 300, 400, 500]\n":            " [100, 200, 300, 400,\n  500]\n",
		"t  [100, 200, 300, 400]":                 "t  [100, 200, 300,\n    400]",
		"[1, ..., 99] (1000 f64)\n":               "[1, ..., 99]\n (1000 f64)\n",
		"1,2,3,4,5,6,7,8,9,10,11,12\n":            "1,2,3,4,5,6,7,8,9,10,11,12\n",
		"\x1b[31ma line with colour in it\n\n":    "\x1b[31ma line with colour in\nit\n\n",
		"日本語 日本語 日本語 日本語":                         "日本語 日本語 日本語\n日本語",
		"  code that is too long to fit\n    ^\n": "  code that is too long to fit\n    ^\n",
	} {
		if got := wrap(text, 21); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestHistoryFileIsBounded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "history")
	h := loadHistory(path)
	for i := range 2*mostHistory + 1 {
		h.add(fmt.Sprint("entry\n", i))
	}
	entries := loadHistory(path).entries
	data, err := os.ReadFile(path)
	must(t, err)
	if !slices.Equal(entries, h.entries) || strings.Count(string(data), "\n") != mostHistory {
		t.Errorf("got %d entries from %d lines, want the last %d", len(entries), strings.Count(string(data), "\n"), mostHistory)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

package shell

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	// mostHistory is the entries kept. The file may grow to twice that before it is cut back.
	mostHistory = 1000
	// longestRemembered leaves out pasted data, which nobody could edit as one line.
	longestRemembered = 16 << 10
)

// history is past entries. Its file has one on each line, quoted, and only its owner can read it.
// The prompt works without the file, so a failure to read or write it is passed over.
type history struct {
	path    string // empty for none
	entries []string
}

func historyPath() string {
	if path, set := os.LookupEnv("CLREPL_HISTORY"); set {
		return path
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "clrepl", "history")
}

func loadHistory(path string) *history {
	h := &history{path: path}
	data, _ := os.ReadFile(path)
	for line := range strings.Lines(string(data)) {
		if entry, err := strconv.Unquote(strings.TrimSpace(line)); err == nil {
			h.entries = append(h.entries, entry)
		}
	}
	overgrown := len(h.entries) > 2*mostHistory
	h.trim()
	if overgrown {
		h.rewrite()
	}
	return h
}

func (h *history) trim() { h.entries = h.entries[max(len(h.entries)-mostHistory, 0):] }

func (h *history) rewrite() {
	file, err := os.CreateTemp(filepath.Dir(h.path), ".history-*")
	if err != nil {
		return
	}
	defer os.Remove(file.Name())
	if writeEntries(file, h.entries...) == nil {
		_ = os.Rename(file.Name(), h.path)
	}
}

// add appends at once, so that sittings side by side, or one that is killed, lose nothing.
func (h *history) add(entry string) {
	entry = strings.TrimRight(entry, " \t\n")
	if entry == "" || len(entry) > longestRemembered || (len(h.entries) > 0 && entry == h.entries[len(h.entries)-1]) {
		return
	}
	h.entries = append(h.entries, entry)
	h.trim()
	if h.path == "" {
		return
	}
	_ = os.MkdirAll(filepath.Dir(h.path), 0o700)
	if file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_ = writeEntries(file, entry)
	}
}

// writeEntries closes the file.
func writeEntries(file *os.File, entries ...string) error {
	var text []byte
	for _, entry := range entries {
		text = append(strconv.AppendQuote(text, entry), '\n')
	}
	_, err := file.Write(text)
	return errors.Join(err, file.Close())
}

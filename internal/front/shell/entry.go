package shell

import (
	"errors"
	"io"

	"github.com/clrepl/clrepl/internal/front/session"
)

// errAbandoned is Ctrl-C while an entry is being typed.
var errAbandoned = errors.New("the entry was abandoned")

// lineReader is a source of typed lines.
type lineReader interface {
	// readLine gives a line without its end. A paste or a recalled entry may come as several in one.
	readLine(prompt string) (string, error)
	// upcoming is input that has arrived, and has not been read.
	upcoming() string
	// remember adds a whole entry to the history.
	remember(entry string)
	// interrupted tidies up after Ctrl-C has stopped a statement.
	interrupted()
}

// readEntry reads lines until they make whole statements. What the end of the input cuts short is
// given as it stands, and so gets its error.
func readEntry(lines lineReader, prompt string) (string, error) {
	entry, err := lines.readLine(prompt)
	for err == nil && session.NeedsMore(session.WithoutPrompts(entry), lines.upcoming()) {
		var line string
		line, err = lines.readLine(session.MorePrompt)
		if errors.Is(err, io.EOF) {
			return entry, nil
		}
		entry += "\n" + line
	}
	if err != nil {
		return "", err
	}
	entry = session.WithoutPrompts(entry)
	lines.remember(entry)
	return entry, nil
}

package shell

import (
	"errors"
	"io"
	"strings"

	"github.com/clrepl/clrepl/lang"
)

const (
	firstPrompt = ">>> "
	morePrompt  = "... "
	tourPrompt  = "tour> "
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
	for err == nil && needsMore(withoutPrompts(entry), lines.upcoming()) {
		var line string
		if line, err = lines.readLine(morePrompt); errors.Is(err, io.EOF) {
			return entry, nil
		}
		entry += "\n" + line
	}
	if err != nil {
		return "", err
	}
	entry = withoutPrompts(entry)
	lines.remember(entry)
	return entry, nil
}

// needsMore reports whether the entry stops in the middle of a statement, or an else is about to follow.
func needsMore(entry, upcoming string) bool {
	parts := splitEntry(entry)
	code := codeOf(parts[len(parts)-1])
	return isIncomplete(code) || (startsWithElse(upcoming) && isIncomplete(code+"\nelse"))
}

func isIncomplete(code string) bool {
	var fault *lang.Error
	_, err := lang.Parse(&lang.Source{Text: code})
	return errors.As(err, &fault) && fault.Incomplete
}

// startsWithElse looks past empty lines and comments.
func startsWithElse(text string) bool {
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !strings.HasPrefix(line, "//") {
			rest, found := strings.CutPrefix(line, "else")
			return found && strings.IndexFunc(rest, isNameRune) != 0
		}
	}
	return false
}

func isCommand(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), ":") }

// splitEntry separates commands from the code around them. It gives at least one part.
func splitEntry(entry string) []string {
	var parts []string
	start, at := 0, 0
	for line := range strings.Lines(entry) {
		part := entry[start:at]
		if part != "" && (isCommand(line) || isCommand(part)) && !isIncomplete(codeOf(part)) {
			parts, start = append(parts, part), at
		}
		at += len(line)
	}
	return append(parts, entry[start:])
}

// codeOf gives what is in the language: all of a part, or the argument of a command that takes code.
func codeOf(part string) string {
	if !isCommand(part) {
		return part
	}
	if c, argument, err := parseCommand(part); err == nil && c.takes == takesCode {
		return argument
	}
	return ""
}

// withoutPrompts keeps only the input of a pasted transcript. Any other text stays as it is.
func withoutPrompts(entry string) string {
	if !strings.HasPrefix(entry, firstPrompt) {
		return entry
	}
	var inputs []string
	continues := false
	for line := range strings.SplitSeq(entry, "\n") {
		input, isInput := strings.CutPrefix(line, firstPrompt)
		if !isInput && continues {
			input, isInput = strings.CutPrefix(line, morePrompt)
			isInput = isInput || isIncomplete(strings.Join(inputs, "\n"))
		}
		if continues = isInput; isInput {
			inputs = append(inputs, input)
		}
	}
	return strings.Join(inputs, "\n")
}

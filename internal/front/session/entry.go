package session

import (
	"errors"
	"strings"

	"github.com/clrepl/clrepl/lang"
)

// The prompts, which transcripts and the tour have too.
const (
	FirstPrompt = ">>> "
	MorePrompt  = "... "
)

// NeedsMore reports whether the entry stops in the middle of a statement, or an else is about to follow.
func NeedsMore(entry, upcoming string) bool {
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
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' && !strings.HasPrefix(line, "//") {
			rest, found := strings.CutPrefix(line, "else")
			return found && lang.WordLength(rest) == 0
		}
	}
	return false
}

func isCommand(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), ":") }

// isAside reports whether text is a command, or asks for help.
func isAside(text string) bool {
	return isCommand(text) || strings.HasPrefix(strings.TrimSpace(text), "?")
}

// splitEntry separates commands from the code around them. It gives at least one part.
func splitEntry(entry string) []string {
	var parts []string
	start, at := 0, 0
	for line := range strings.Lines(entry) {
		part := entry[start:at]
		if part != "" && (isAside(line) || isAside(part)) && !isIncomplete(codeOf(part)) {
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

// WithoutPrompts keeps only the input of a pasted transcript. Any other text stays as it is.
func WithoutPrompts(entry string) string {
	if !strings.HasPrefix(entry, FirstPrompt) {
		return entry
	}
	var inputs []string
	continues := false
	for line := range strings.SplitSeq(entry, "\n") {
		input, isInput := strings.CutPrefix(line, FirstPrompt)
		if !isInput && continues {
			input, isInput = strings.CutPrefix(line, MorePrompt)
			isInput = isInput || isIncomplete(strings.Join(inputs, "\n"))
		}
		continues = isInput
		if isInput {
			inputs = append(inputs, input)
		}
	}
	return strings.Join(inputs, "\n")
}

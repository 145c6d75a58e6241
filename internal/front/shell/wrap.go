package shell

import (
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/chzyer/readline"

	"github.com/clrepl/clrepl/internal/plaintext"
)

// wrapper breaks long lines between words, where a terminal would cut a number in two.
type wrapper struct{ terminal *os.File }

// Wrapped gives a writer that breaks long lines between words if the file is a terminal.
func Wrapped(file *os.File) io.Writer {
	if isTerminal(file) {
		return wrapper{file}
	}
	return file
}

// Fd lets what draws pictures find the terminal.
func (w wrapper) Fd() uintptr { return w.terminal.Fd() }

func (w wrapper) Write(text []byte) (int, error) {
	if _, err := w.terminal.WriteString(wrap(string(text), widthOf(w.terminal))); err != nil {
		return 0, err
	}
	return len(text), nil
}

// wrap leaves alone a line that is drawn again after a carriage return, and a line of code with the caret under it.
func wrap(text string, width int) string {
	var result strings.Builder
	lines := slices.Collect(strings.Lines(text))
	for i, line := range lines {
		body := strings.TrimSuffix(line, "\n")
		quoted := slices.ContainsFunc(lines[i:min(i+2, len(lines))], func(line string) bool { return strings.TrimSpace(line) == "^" })
		if columns(body) <= width || quoted || strings.Contains(body, "\r") {
			result.WriteString(line)
			continue
		}
		wrapLine(&result, body, width)
		result.WriteString(line[len(body):])
	}
	return result.String()
}

func wrapLine(result *strings.Builder, line string, width int) {
	indent, column := hangingIndent(line, width), 0
	words := strings.Split(line, " ")
	if n := len(words); n > 2 && strings.HasPrefix(words[n-2], "(") { // an array's "(1000 f64)" stays whole
		words = append(words[:n-2], words[n-2]+" "+words[n-1])
	}
	for _, word := range words {
		length := columns(word)
		switch {
		case column == 0:
		case column+length > width && column > indent+1 && word != "":
			result.WriteString("\n" + strings.Repeat(" ", indent))
			column = indent
		default:
			result.WriteByte(' ')
		}
		result.WriteString(word)
		column += length + 1
	}
}

// hangingIndent puts the rest of a line under its last column, inside the brackets that open there.
func hangingIndent(line string, width int) int {
	runes := []rune(withoutColours(line))
	head := string(runes[:min(width/2, len(runes))])
	column := strings.LastIndex(head, "  ") + 1
	rest := strings.TrimLeft(head[column:], " [")
	return utf8.RuneCountInString(head[:len(head)-len(rest)])
}

// columns is how much of a terminal's row the text takes.
func columns(text string) int { return plaintext.Width(withoutColours(text)) }

func withoutColours(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return string(readline.Runes{}.ColorFilter([]rune(text)))
}

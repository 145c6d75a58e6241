package shell

import (
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

const (
	// usualWidth stands in for a terminal that reports none.
	usualWidth = 80
	// leastWidth is wider than the prompts: readline spins on a screen no wider than its prompt.
	leastWidth = 10
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func drawsEscapes(file *os.File) bool { return isTerminal(file) && os.Getenv("TERM") != "dumb" }

func screenWidth() int {
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width >= leastWidth {
		return width
	}
	return usualWidth
}

// palette colours text, or leaves it as it is.
type palette struct{ on bool }

// paletteFor turns colour on if all the outputs can show it.
func paletteFor(outputs ...*os.File) palette {
	on := os.Getenv("NO_COLOR") == ""
	for _, output := range outputs {
		on = on && drawsEscapes(output)
	}
	return palette{on}
}

func (p palette) paint(code, text string) string {
	if !p.on {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (p palette) prompt(text string) string  { return p.paint("1;32", text) }
func (p palette) heading(text string) string { return p.paint("1", text) }
func (p palette) faint(text string) string   { return p.paint("2", text) }
func (p palette) fault(text string) string   { return p.paint("31", text) }

// wrapper breaks long lines between words, where a terminal would cut a number in two.
type wrapper struct{ terminal *os.File }

func wrapped(file *os.File) io.Writer {
	if isTerminal(file) {
		return wrapper{file}
	}
	return file
}

// Fd lets what draws pictures find the terminal.
func (w wrapper) Fd() uintptr { return w.terminal.Fd() }

func (w wrapper) Write(text []byte) (int, error) {
	if _, err := w.terminal.WriteString(wrap(string(text), screenWidth())); err != nil {
		return 0, err
	}
	return len(text), nil
}

// wrap leaves alone a line with escape codes, whose width it cannot tell.
func wrap(text string, width int) string {
	var result strings.Builder
	for line := range strings.Lines(text) {
		body := strings.TrimSuffix(line, "\n")
		if utf8.RuneCountInString(body) <= width || strings.Contains(body, "\x1b") {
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
		length := utf8.RuneCountInString(word)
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
	head := string([]rune(line)[:width/2])
	column := strings.LastIndex(head, "  ") + 1
	rest := strings.TrimLeft(head[column:], " [")
	return utf8.RuneCountInString(head[:len(head)-len(rest)])
}

package shell

import (
	"os"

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

func screenWidth() int { return widthOf(os.Stdout) }

func widthOf(terminal *os.File) int {
	if width, _, err := term.GetSize(int(terminal.Fd())); err == nil && width >= leastWidth {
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

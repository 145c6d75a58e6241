package shell

import (
	"os"

	"github.com/clrepl/clrepl/internal/front/session"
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

// paletteFor turns colour on if all the outputs can show it.
func paletteFor(outputs ...*os.File) session.Palette {
	on := os.Getenv("NO_COLOR") == ""
	for _, output := range outputs {
		on = on && drawsEscapes(output)
	}
	return session.Palette{On: on}
}

package plaintext

import (
	"unicode"

	"golang.org/x/text/width"
)

// Width is the columns that a line takes on a terminal.
func Width(line string) (columns int) {
	for _, letter := range line {
		columns += letterWidth(letter)
	}
	return columns
}

func letterWidth(letter rune) int {
	switch kind := width.LookupRune(letter).Kind(); {
	case unicode.In(letter, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}

// Shortened ends a line that is wider than most with three dots.
func Shortened(line string, most int) string {
	if Width(line) <= most {
		return line
	}
	for i, letter := range line {
		most -= letterWidth(letter)
		if most < len("...") {
			return line[:i] + "..."
		}
	}
	return line
}

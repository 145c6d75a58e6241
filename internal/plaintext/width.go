package plaintext

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

const (
	softHyphen = '\u00ad' // which terminals draw
	// These join the consonant before them into one Korean syllable, as in the names of files on macOS.
	firstJamoVowel, lastJamo = '\u1160', '\u11ff'
)

// Width is the columns that a line takes on a terminal.
func Width(line string) (columns int) {
	for _, letter := range line {
		columns += letterWidth(letter)
	}
	return columns
}

func letterWidth(letter rune) int {
	if letter < utf8.RuneSelf {
		return 1
	}
	switch kind := width.LookupRune(letter).Kind(); {
	case letter == softHyphen:
		return 1
	case unicode.In(letter, unicode.Mn, unicode.Me, unicode.Cf), letter >= firstJamoVowel && letter <= lastJamo:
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

package shell

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// mostChoices is what a screen holds.
const mostChoices = 120

// completer is session.Session.Complete.
type completer func(before string) (typed string, choices []string)

// commonPrefix stops short of a control character, which a file's name may hold.
func commonPrefix(sorted []string) string {
	if len(sorted) == 0 {
		return ""
	}
	first, last := sorted[0], sorted[len(sorted)-1]
	for i, r := range first {
		if unicode.IsControl(r) || !strings.HasPrefix(last[i:], string(r)) {
			return first[:i]
		}
	}
	return first
}

func inColumns(choices []string, width int) string {
	shown, widest := choices[:min(len(choices), mostChoices)], 0
	for _, choice := range shown {
		widest = max(widest, utf8.RuneCountInString(choice)+2)
	}
	var text strings.Builder
	for row := range slices.Chunk(shown, max(width/widest, 1)) {
		var line string
		for _, choice := range row {
			line += fmt.Sprintf("%-*s", widest, withoutControls(choice))
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	if len(shown) < len(choices) {
		fmt.Fprintf(&text, "... and %d more\n", len(choices)-len(shown))
	}
	return text.String()
}

// withoutControls drops what a terminal or readline would act on, but for newlines and tabs.
func withoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

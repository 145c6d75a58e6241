// Package plaintext decodes the text of files, and keeps it from acting on a terminal.
package plaintext

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line writes each control code as an escape, such as \x1b or \n.
func Line(text string) string { return escape(text, "") }

// Lines is Line, but leaves tabs and line ends as they are.
func Lines(text string) string {
	parts := strings.Split(text, "\r\n")
	for i, part := range parts {
		parts[i] = escape(part, "\t\n")
	}
	return strings.Join(parts, "\r\n")
}

func escape(text, allowed string) string {
	var plain strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		piece := text[:size]
		if (unicode.IsControl(r) && !strings.ContainsRune(allowed, r)) || !utf8.ValidString(piece) {
			piece = strings.Trim(strconv.Quote(piece), `"`)
		}
		plain.WriteString(piece)
		text = text[size:]
	}
	return plain.String()
}

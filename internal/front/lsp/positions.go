package lsp

import (
	"sort"
	"strings"
	"unicode/utf16"
)

// lines turns offsets in a text, which count bytes, into the protocol's positions and back.
type lines struct {
	text   string
	starts []int
}

// linesOf ends a line at \n, \r\n or \r.
func linesOf(text string) lines {
	starts := []int{0}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i:], "\r\n") {
			starts = append(starts, i+1)
		}
	}
	return lines{text, starts}
}

// line gives one without its end.
func (l lines) line(number int) string {
	end := len(l.text)
	if number+1 < len(l.starts) {
		end = l.starts[number+1]
	}
	return strings.TrimRight(l.text[l.starts[number]:end], "\r\n")
}

// offset takes a position past the end of a line, or of the text, for that end. One inside a character is its start.
func (l lines) offset(p position) int {
	if p.Line >= uint(len(l.starts)) {
		return len(l.text)
	}
	line, units := l.line(int(p.Line)), uint(0)
	for i, r := range line {
		units += uint(utf16.RuneLen(r))
		if units > p.Character {
			return l.starts[p.Line] + i
		}
	}
	return l.starts[p.Line] + len(line)
}

func (l lines) position(offset int) position {
	offset = max(offset, l.starts[0])
	number := sort.SearchInts(l.starts, offset+1) - 1
	line := l.line(number)
	return position{uint(number), codeUnits(line[:min(offset-l.starts[number], len(line))])}
}

func (l lines) between(start, end int) textRange {
	return textRange{l.position(start), l.position(end)}
}

// codeUnits gives the length of a text in UTF-16.
func codeUnits(text string) (count uint) {
	for _, r := range text {
		count += uint(utf16.RuneLen(r))
	}
	return count
}

package lang

import (
	"strings"
	"unicode/utf8"
)

// markSpacing is the bytes between two of a Source's marks, and so the most that finding a line and a column has to read.
const markSpacing = 128

// location is a place in a text as people count it, but from 0.
type location struct {
	line, column int
	lineStart    int // an offset
}

// locate takes the same time wherever the position is, so that a text can have thousands of faults.
func (p Position) locate() location {
	s := p.Source
	s.marking.Do(func() {
		s.marks = make([]location, len(s.Text)/markSpacing+1)
		for i := 1; i < len(s.marks); i++ {
			s.marks[i] = s.marks[i-1].advanced(s.Text, (i-1)*markSpacing, i*markSpacing)
		}
	})
	mark := p.Offset / markSpacing
	return s.marks[mark].advanced(s.Text, mark*markSpacing, p.Offset)
}

// advanced gives the location of the offset to, where at is that of from.
func (at location) advanced(text string, from, to int) location {
	for i := from; i < to; i++ {
		switch {
		case startsWithLineEnd(text[i:]):
			at = location{line: at.line + 1, lineStart: i + 1}
		case text[i] == '\r', i == 0 && strings.HasPrefix(text, byteOrderMark):
		case utf8.RuneStart(text[i]):
			at.column++
		}
	}
	return at
}

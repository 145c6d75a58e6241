// Package lang turns the text of a clrepl program into syntax trees.
//
// Parse gives the Statements of a Source, each holding a tree of Nodes. A fault in the text is an
// *Error, which knows its Position and whether more text could mend it.
package lang

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxSourceSize is the most bytes in one Source. It leaves room for a literal of three million
// full-length numbers, and keeps the tree of the densest text within a few gigabytes.
const MaxSourceSize = 64 << 20

// excerptReach is how many characters of a long line are shown on each side of the caret.
const excerptReach = 80

// Source is the text of a program, and the name that errors call it by.
type Source struct {
	Name string
	Text string
}

// Position is a place in a Source, counted in bytes.
type Position struct {
	Source *Source
	Offset int
}

// String gives file:line:column. Both count from 1, and columns count characters.
func (p Position) String() string {
	before, _ := p.splitLine()
	return fmt.Sprintf("%s:%d:%d", p.Source.Name, p.line(), utf8.RuneCountInString(before)+1)
}

func (p Position) line() int {
	return strings.Count(p.Source.Text[:p.Offset], "\n") + 1
}

// splitLine gives the text of the position's line on each side of it.
func (p Position) splitLine() (before, after string) {
	before = p.Source.Text[:p.Offset]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	after, _, _ = strings.Cut(p.Source.Text[p.Offset:], "\n")
	return strings.TrimPrefix(before, byteOrderMark), strings.TrimSuffix(after, "\r")
}

// excerpt gives the position's line, and below it a caret.
func (p Position) excerpt() string {
	before, after := p.splitLine()
	if runes := []rune(before); len(runes) > excerptReach {
		before = "..." + string(runes[len(runes)-excerptReach:])
	}
	if runes := []rune(after); len(runes) > excerptReach {
		after = string(runes[:excerptReach]) + "..."
	}
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before)
	line := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return utf8.RuneError
		}
		return r
	}, before+after)
	return "  " + line + "\n  " + indent + "^"
}

// Error is a fault at a place in a program.
type Error struct {
	Position Position
	Message  string
	// Incomplete is set when the text merely stops too soon, so a prompt should read another line.
	Incomplete bool
}

// Error gives file:line:column: message, then the line with a caret.
func (e *Error) Error() string {
	return fmt.Sprintf("%s: %s\n%s", e.Position, e.Message, e.Position.excerpt())
}

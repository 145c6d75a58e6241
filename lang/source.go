// Package lang turns the text of a clrepl program into syntax trees.
//
// Parse gives the Statements of a Source, each holding a tree of Nodes. A fault in the text is an
// *Error, which knows its Position and whether more text could mend it. ParseAll goes on after a fault, and gives them all.
package lang

import (
	"fmt"
	"slices"
	"strings"
	"sync"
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
	// Folder has the file that the text was read from. It is "" for any other text.
	Folder string
	Origin Origin

	marking sync.Once
	marks   []location // made on first use
}

// Origin places a Source that is part of a longer text, such as the code after a command in a notebook's cell.
type Origin struct {
	LinesAbove int
	Lead       string // what stands before the Source on its first line
}

// Position is a place in a Source, counted in bytes.
type Position struct {
	Source *Source
	Offset int
}

// String gives file:line:column. Both count from 1, and columns count characters.
func (p Position) String() string {
	at := p.locate()
	if at.line == 0 {
		at.column += utf8.RuneCountInString(p.Source.Origin.Lead)
	}
	return fmt.Sprintf("%s:%d:%d", p.Source.Name, p.Source.Origin.LinesAbove+at.line+1, at.column+1)
}

// Line counts from 1.
func (p Position) Line() int { return p.Source.Origin.LinesAbove + p.locate().line + 1 }

// startsWithLineEnd is true at a line feed, and at a carriage return that stands alone. One before a line feed is only space.
func startsWithLineEnd(text string) bool {
	return text[0] == '\n' || text[0] == '\r' && !strings.HasPrefix(text, "\r\n")
}

// FirstLine gives a text as far as its first line end.
func FirstLine(text string) string {
	if end := strings.IndexAny(text, "\r\n"); end >= 0 {
		return text[:end]
	}
	return text
}

// SplitLine gives the text of the position's line on each side of it.
func (p Position) SplitLine() (before, after string) {
	before = p.Source.Text[:p.Offset]
	after = p.Source.Text[p.Offset:]
	if strings.HasPrefix(after, "\n") {
		before = strings.TrimSuffix(before, "\r")
	}
	before = before[strings.LastIndexAny(before, "\r\n")+1:]
	return strings.TrimPrefix(before, byteOrderMark), FirstLine(after)
}

// splitTypedLine is SplitLine for the line as the user sees it.
func (p Position) splitTypedLine() (before, after string) {
	before, after = p.SplitLine()
	if p.Line() == p.Source.Origin.LinesAbove+1 {
		before = p.Source.Origin.Lead + before
	}
	return before, after
}

// excerpt gives the position's line, and below it a caret.
func (p Position) excerpt() string {
	before, after := p.splitTypedLine()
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

// CommentAbove gives, indented and without its marks, the comment on the lines just above the one where a text ends.
func CommentAbove(text string) string {
	var lines []string
	for end := strings.LastIndexAny(text, "\r\n"); end >= 0; {
		text = strings.TrimSuffix(strings.TrimSuffix(text[:end+1], "\n"), "\r")
		end = strings.LastIndexAny(text, "\r\n")
		line := strings.TrimSpace(strings.TrimPrefix(text[end+1:], byteOrderMark))
		if !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "//") || strings.HasPrefix(line, "#!") {
			break
		}
		lines = append(lines, "  "+strings.TrimPrefix(strings.TrimLeft(line, "#/"), " ")+"\n")
	}
	slices.Reverse(lines)
	return strings.Join(lines, "")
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

package format

import (
	"strings"
	"unicode/utf8"

	"github.com/clrepl/clrepl/lang"
)

// widestAligned is the longest code whose comment lines up with its neighbours'. A longer line would push them out of sight.
const widestAligned = 80

// line is code, the comment after it, or both.
type line struct {
	indent  int
	code    string
	comment string
	width   int // the column at which the code ends
}

// page collects the formatted text.
type page struct {
	text    strings.Builder
	lineEnd string
	started bool // there is a line, so an empty one may follow

	// The current line.
	indent int
	code   []byte
	column int // where the code ends so far, in characters

	// commented holds back neighbouring lines with code and a comment, until the widest of them is known.
	commented []line
}

func (p *page) isFull() bool { return p.text.Len() > lang.MaxSourceSize }

func (p *page) startLine(indent int, emptyAbove bool) {
	if emptyAbove && p.started {
		p.add(line{})
	}
	p.started, p.indent, p.column, p.code = true, indent, indent, p.code[:0]
}

// write adds code to the current line. A string may itself have several lines.
func (p *page) write(code string) {
	p.code = append(p.code, code...)
	if end := strings.LastIndexAny(code, "\r\n"); end >= 0 {
		p.column, code = 0, code[end+1:]
	}
	p.column += utf8.RuneCountInString(code)
}

// breakLine ends the current line, and prints the comments of the gap that follows it.
// It reports whether an empty line is due below them. None follows a line that ends by opening a block or a bracket.
func (p *page) breakLine(gap string, commentIndent int, afterOpener bool) (emptyBelow bool) {
	if p.started {
		var comment string
		comment, gap, _ = cutLine(gap)
		p.add(line{p.indent, string(p.code), comment, p.column})
	}
	for {
		comment, rest, found := cutLine(gap)
		switch {
		case !found:
			return emptyBelow
		case comment == "":
			emptyBelow = !afterOpener
		default:
			p.startLine(commentIndent, emptyBelow)
			p.add(line{indent: commentIndent, comment: comment})
			emptyBelow, afterOpener = false, false
		}
		gap = rest
	}
}

// cutLine gives the first line without the space around it, if it has an end: LF, CRLF or CR.
func cutLine(text string) (first, rest string, found bool) {
	end := strings.IndexAny(text, "\r\n")
	if end < 0 {
		return "", "", false
	}
	return strings.TrimSpace(text[:end]), strings.TrimPrefix(strings.TrimPrefix(text[end:], "\r"), "\n"), true
}

func (p *page) add(l line) {
	aligns := l.code != "" && l.comment != "" && l.width <= widestAligned
	if !aligns {
		p.flush()
		p.print(l, l.width)
		return
	}
	p.commented = append(p.commented, l)
}

// flush prints the lines that were held back, with their comments in one column.
func (p *page) flush() {
	widest := 0
	for _, l := range p.commented {
		widest = max(widest, l.width)
	}
	for _, l := range p.commented {
		p.print(l, widest)
	}
	p.commented = p.commented[:0]
}

// print places the comment as if the code ended at a given column.
func (p *page) print(l line, codeEnd int) {
	if p.isFull() { // deep indentation can make a text hundreds of times larger
		return
	}
	p.text.WriteString(strings.Repeat(" ", l.indent))
	p.text.WriteString(l.code)
	if l.code != "" && l.comment != "" {
		p.text.WriteString(strings.Repeat(" ", codeEnd-l.width+1))
	}
	p.text.WriteString(l.comment)
	p.text.WriteString(p.lineEnd)
}

package format

import (
	"strings"

	"github.com/clrepl/clrepl/lang"
)

const (
	// step is the width of one level of indentation.
	step = 2
	// lastRowColumn is as far right as the rows of a matrix are moved to stand under the first.
	lastRowColumn = 60

	byteOrderMark = "\uFEFF"
)

type groupKind uint8

const (
	block      groupKind = iota // also the whole file
	parameters                  // of a function
	brackets                    // any other ( ) or [ ]
)

// group is a block or a pair of brackets that is open. Its numbers are indentations, in columns.
type group struct {
	kind    groupKind
	aligned bool // it is a matrix or a row of one, whose lines stand under its first item
	outer   int  // of the line that opens it, and so of one that starts by closing it
	inner   int  // of a line that starts a statement or an item in it
	item    int  // of the line that started the latest of those
}

// printer copies tokens to a page, and chooses the space before each.
type printer struct {
	text   string
	tokens []lang.Token
	page   page
	groups []group // the innermost last
	indent int     // of the current line; once a group closes, of the line that opened that
	before role    // of the token just printed
}

// layOut gives the formatted text, unless that would be too large to parse.
func layOut(text string, tokens []lang.Token) (formatted string, fits bool) {
	p := &printer{text: text, tokens: tokens, groups: []group{{kind: block}}}
	p.page.text.Grow(len(text))
	if strings.HasPrefix(text, byteOrderMark) {
		p.page.text.WriteString(byteOrderMark)
	}
	p.page.lineEnd = p.firstLineEnd()
	for i := range tokens {
		p.print(i)
	}
	p.page.breakLine(p.gap(len(tokens))+"\n", 0, false)
	p.page.flush()
	return p.page.text.String(), !p.page.isFull()
}

// token gives an empty Token beyond either end.
func (p *printer) token(i int) lang.Token {
	if i < 0 || i >= len(p.tokens) {
		return lang.Token{}
	}
	return p.tokens[i]
}

// gap gives the space and the comments before a token, or after the last.
func (p *printer) gap(i int) string {
	end := len(p.text)
	if i < len(p.tokens) {
		end = p.tokens[i].Offset
	}
	if i == 0 {
		return strings.TrimPrefix(p.text[:end], byteOrderMark)
	}
	return p.text[p.tokens[i-1].End():end]
}

func (p *printer) startsLine(i int) bool { return i == 0 || strings.ContainsAny(p.gap(i), "\r\n") }

// firstLineEnd gives CRLF if the first line ends so, and else LF. Those in strings are copied as they are, and do not count.
func (p *printer) firstLineEnd() string {
	for i := range len(p.tokens) + 1 {
		gap := p.gap(i)
		if end := strings.IndexAny(gap, "\r\n"); end >= 0 {
			if strings.HasPrefix(gap[end:], "\r\n") {
				return "\r\n"
			}
			break
		}
	}
	return "\n"
}

func (p *printer) innermost() *group { return &p.groups[len(p.groups)-1] }

func (p *printer) print(i int) {
	text, startsLine := p.tokens[i].Text, p.startsLine(i)
	role := p.roleOf(i, startsLine)
	switch {
	case startsLine:
		p.startLine(i, role)
	case p.needsSpace(i, role):
		p.page.write(" ")
	}
	p.page.write(text)
	switch role {
	case opener:
		p.open(i)
	case closer, endOfParameters:
		p.indent = p.innermost().outer
		p.groups = p.groups[:len(p.groups)-1]
	}
	p.before = role
}

// startLine ends the current line, prints the comments above a token, and indents the token's own line.
func (p *printer) startLine(i int, role role) {
	g := p.innermost()
	closes := role == closer || role == endOfParameters
	switch {
	case closes:
		p.indent = g.outer
	case p.tokens[i].Text == "{":
		p.indent = p.headerIndent()
	case p.continuesLine(i):
		p.indent = g.item + step
	default:
		p.indent, g.item = g.inner, g.inner
	}
	commentIndent := p.indent
	if closes {
		commentIndent = g.inner
	}
	emptyAbove := p.page.breakLine(p.gap(i), commentIndent, p.before == opener)
	p.page.startLine(p.indent, emptyAbove && !closes)
}

// continuesLine reports whether the line before a token stops in the middle of a statement or an item, as after an operator.
func (p *printer) continuesLine(i int) bool {
	switch previous := p.token(i - 1); previous.Text {
	case "", "(", "[", "{", "}", ";", "...", "break", "continue", "return":
		return false
	case ",":
		return p.innermost().kind == block
	default:
		return !previous.EndsOperand()
	}
}

// headerIndent gives the indentation of the line with the fn, if, for or the like whose block starts here.
func (p *printer) headerIndent() int {
	if p.before == endOfParameters {
		return p.indent
	}
	return p.innermost().item
}

func (p *printer) open(i int) {
	g := group{kind: brackets}
	switch text := p.tokens[i].Text; {
	case text == "{":
		g.kind, p.indent = block, p.headerIndent()
	case text == "(" && p.followsFn(i):
		g.kind = parameters
	}
	g.outer, g.inner, g.item = p.indent, p.indent+step, p.indent
	if column := p.page.column; column <= lastRowColumn && p.opensMatrixOrRow(i) {
		g.aligned, g.inner, g.item, p.indent = true, column, column, column
	}
	p.groups = append(p.groups, g)
}

// followsFn reports whether "fn", or "fn" and a name, stands just before a token.
func (p *printer) followsFn(i int) bool {
	previous := p.token(i - 1)
	return previous.Text == "fn" || previous.EndsOperand() && p.token(i-2).Text == "fn"
}

// opensMatrixOrRow reports whether a token is one of the brackets in [[1, 2], [3, 4]], with its first item on the same line.
func (p *printer) opensMatrixOrRow(i int) bool {
	if p.tokens[i].Text != "[" || p.startsLine(i+1) {
		return false
	}
	if p.tokens[i+1].Text == "[" {
		return !p.startsLine(i + 2)
	}
	return p.innermost().aligned && !p.followsValue(i)
}

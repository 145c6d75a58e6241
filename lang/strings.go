package lang

import (
	"strconv"
	"strings"
)

const tripleQuote = `"""`

// OpeningQuote gives the quote that a text starts with, or "".
func OpeningQuote(text string) string {
	switch {
	case strings.HasPrefix(text, tripleQuote):
		return tripleQuote
	case strings.HasPrefix(text, `"`), strings.HasPrefix(text, "'"):
		return text[:1]
	}
	return ""
}

// quoting is how the text of a string is read.
type quoting struct {
	start int // the offset of the opening quote
	quote string
	raw   bool // a backslash is only a backslash
}

// string = ["r"] quote { character } quote
func (l *lexer) scanString(raw bool) string {
	q := quoting{start: l.offset, quote: OpeningQuote(l.rest()), raw: raw}
	l.offset += len(q.quote)
	text := l.scanText(q, "")
	l.offset += len(q.quote)
	return text
}

// scanText reads up to the closing quote, or to one of the stops.
func (l *lexer) scanText(q quoting, stops string) string {
	var text strings.Builder
	for {
		switch rest := l.rest(); {
		case rest == "" && q.quote == tripleQuote:
			panic(&Error{Position: Position{l.source, q.start}, Message: "this string has no closing " + q.quote, Incomplete: true})
		case rest == "", startsWithLineEnd(rest) && q.quote != tripleQuote:
			l.fail(q.start, "this string has no closing %s on its line", q.quote)
		case strings.HasPrefix(rest, q.quote), strings.IndexByte(stops, rest[0]) >= 0:
			return text.String()
		case strings.HasPrefix(rest, "\r\n"):
			l.offset++
		case startsWithLineEnd(rest):
			text.WriteByte('\n')
			l.offset++
		case rest[0] != '\\', q.raw, q.quote == tripleQuote:
			text.WriteString(l.take(1))
		default:
			text.WriteRune(l.scanEscape())
		}
	}
}

func (l *lexer) scanEscape() rune {
	rest := l.rest()
	if strings.HasPrefix(rest, `\"`) || strings.HasPrefix(rest, `\'`) {
		return rune(l.take(2)[1])
	}
	r, _, tail, err := strconv.UnquoteChar(rest, 0)
	if err != nil {
		l.fail(l.offset, `unknown escape in a string; write \\ for a backslash, or / in a path, or r"$\mu$" for TeX`)
	}
	l.offset += len(rest) - len(tail)
	return r
}

// template = "f" quote { character | "{{" | "}}" | hole } quote
func (p *parser) template() *Node {
	start := p.token
	q := quoting{start: start.offset, quote: start.text}
	var parts []*Node
	for !p.skipText(q.quote) {
		switch offset := p.offset; {
		case p.skipText("{{"), p.skipText("}}"):
			parts = append(parts, p.node(String, offset, p.source.Text[offset:offset+1]))
		case p.skipText("{"):
			parts = append(parts, p.hole(q)...)
		case p.skipText("}"):
			p.fail(offset, "this } closes nothing; write }} for a brace in an f-string")
		default:
			parts = append(parts, p.node(String, offset, p.scanText(q, "{}")))
		}
	}
	p.token = start // so that what follows is read as it is after any value
	p.next()
	return p.node(Template, start.offset, "", parts...)
}

// skipText passes over some characters, if they come next.
func (l *lexer) skipText(text string) bool {
	found := strings.HasPrefix(l.rest(), text)
	if found {
		l.offset += len(text)
	}
	return found
}

// hole = "{" expression ["="] [":" { character | hole }] "}"
//
// It starts after the first brace. With "=", it also gives the expression's own text.
func (p *parser) hole(q quoting) (parts []*Node) {
	p.descend()
	start := p.offset
	if end := strings.IndexAny(p.rest(), "}\r\n"); q.quote != tripleQuote && (end < 0 || p.rest()[end] != '}') {
		p.fail(start-1, "this { has no closing }; write {{ for a brace in an f-string")
	}
	p.next()
	x := p.expression()
	if p.accept("=") {
		parts = append(parts, p.node(String, start, p.source.Text[start:p.token.offset]))
	}
	var format []*Node
	formatStart := p.offset
	switch {
	case p.token.is(":"):
		for !p.skipText("}") {
			switch offset := p.offset; {
			case p.skipText("{"):
				format = append(format, p.hole(q)...)
			case p.skipText(q.quote):
				p.fail(start-1, "this { has no closing }; write {{ for a brace in an f-string")
			default:
				format = append(format, p.node(String, offset, p.scanText(q, "{}")))
			}
		}
	case p.token.is("!"):
		p.fail(p.token.offset, "an f-string has no !r or !s; leave it out, and put any quotes around the braces")
	case !p.token.is("}"):
		p.fail(p.token.offset, "found %s, wanted '}', or ':' and a format", p.token)
	}
	p.nesting--
	return append(parts, p.node(Hole, start, "", x, p.node(Template, formatStart, "", format...)))
}

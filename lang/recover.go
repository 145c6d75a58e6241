package lang

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// This file lets the parser go on after a fault. Brackets cannot be trusted in a broken statement,
// so where they disagree with the indentation, the indentation says where the statement ends.

// ParseAll is Parse for a text that may have faults, and gives them all, in order.
// A statement that has one is a Broken node, at the top level or in its block. A block that is never closed ends with the text.
func ParseAll(source *Source) ([]Statement, []*Error) {
	p := &parser{lexer: lexer{source: source}, goesOn: true}
	var statements []Statement
	if fault := catch(func() { statements = p.program() }); fault != nil {
		p.report(fault)
	}
	slices.SortStableFunc(p.faults, func(a, b *Error) int { return a.Position.Offset - b.Position.Offset })
	return statements, slices.CompactFunc(p.faults, func(a, b *Error) bool { return a.Position == b.Position })
}

// catch gives the fault that stops some parsing, or nil.
func catch(parse func()) (fault *Error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case *Error:
			fault = thrown
		default:
			panic(thrown)
		}
	}()
	parse()
	return nil
}

// report is for a fault after which the parser still knows where it is.
func (p *parser) report(fault *Error) {
	if !p.goesOn {
		panic(fault)
	}
	p.faults = append(p.faults, fault)
}

// next is the lexer's. If the parser goes on after faults, text that is no token becomes a badToken,
// so that it breaks the statement that it stands in, and not one that only looks ahead at it.
func (p *parser) next() token {
	if !p.goesOn {
		return p.lexer.next()
	}
	left, end := p.token, p.offset
	if fault := catch(func() { p.lexer.next() }); fault != nil {
		p.offset = end
		p.skipSpace()
		start := p.offset
		p.token, p.badText = token{kind: badToken, offset: start, text: p.take(badLength(p.rest()))}, fault
	}
	return left
}

// badLength measures the string, the number or the character that a text starts with.
func badLength(text string) int {
	quote := OpeningQuote(text[WordLength(text):])
	if quote == "" {
		_, size := utf8.DecodeRuneInString(text)
		return max(WordLength(text), size, len(text)-len(strings.TrimLeft(text, "/")))
	}
	start := WordLength(text) + len(quote)
	for i := start; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		case quote == tripleQuote:
		case startsWithLineEnd(text[i:]):
			return start + len(strings.TrimRight(text[start:i], "} \t\r")) // braces at its end probably close blocks
		case text[i] == '\\' && i+1 < len(text) && !startsWithLineEnd(text[i+1:]):
			i++
		}
	}
	return len(text)
}

// parsedBlock is a block of the statement under way, with the lexer as it stood at its closing brace.
type parsedBlock struct {
	node *Node
	end  lexer
}

// mended parses one statement with parse. If that fails, it passes over the statement, and gives a Broken node.
func (p *parser) mended(parse func() *Node) (node *Node) {
	if !p.goesOn {
		return parse()
	}
	start, outer, outerBlocks := p.lexer, p.surroundings, p.blocks
	p.blocks = nil
	if fault := catch(func() { node = parse() }); fault != nil {
		if p.token.kind == badToken {
			fault = p.badText
		}
		p.report(fault)
		s := skipper{parser: p, first: start.token, reached: p.token.offset, parsed: p.blocks}
		s.isTooDeep = p.nesting > maxNesting || outer.nesting == maxNesting
		p.lexer, p.surroundings = start, outer
		node = s.skipStatement()
	}
	p.blocks = outerBlocks
	return node
}

package lang

import (
	"fmt"
	"strings"
)

const (
	// maxNesting bounds brackets, blocks and prefix operators inside one another, and so the parser's own stack.
	maxNesting = 500
	// maxHeight bounds a tree, which a chain such as a + b + c deepens by one for each link,
	// and so the stack of whatever walks it.
	maxHeight = 20_000
)

// parser builds trees from the lexer's tokens. Like the lexer, it panics with an *Error.
type parser struct {
	lexer
	surroundings

	// These serve ParseAll.
	goesOn  bool
	faults  []*Error
	badText *Error        // what is wrong with the latest badToken
	blocks  []parsedBlock // of the innermost statement under way
}

// surroundings say what the parser is inside.
type surroundings struct {
	nesting    int
	inLoop     bool
	inFunction bool
	inArray    bool  // directly inside [ ], where a space could be mistaken for a comma
	opener     token // of the innermost block
}

// Parse gives the statements of a source, or an *Error.
func Parse(source *Source) ([]Statement, error) { return parseRecording(source, nil) }

// parseRecording is Parse, which also adds the tokens to passed unless that is nil.
func parseRecording(source *Source, passed *[]Token) (statements []Statement, err error) {
	p := &parser{lexer: lexer{source: source, passed: passed}}
	if fault := catch(func() { statements = p.program() }); fault != nil {
		return nil, fault
	}
	return statements, nil
}

// program = { statement (";" | newline) }
func (p *parser) program() []Statement {
	if len(p.source.Text) > MaxSourceSize {
		p.fail(0, "the source is larger than the limit of %d MiB; keep data in a file and load it", MaxSourceSize>>20)
	}
	p.skipText(byteOrderMark)
	p.next()
	var statements []Statement
	start := 0
	for p.skipSeparators(); p.token.kind != endToken; {
		node := p.mended(p.topStatement)
		shows := node.Kind < Assign && !p.token.is(";")
		for p.token.is(";") {
			p.next()
		}
		end := p.token.offset
		if p.token.kind == newlineToken {
			end++
		}
		p.skipSeparators()
		if p.token.kind == endToken {
			end = len(p.source.Text)
		}
		statements = append(statements, Statement{Node: node, Shows: shows, Text: p.source.Text[start:end]})
		start = end
	}
	return statements
}

func (p *parser) topStatement() *Node {
	node := p.statement()
	p.endStatement()
	return node
}

func (p *parser) skipSeparators() {
	for p.token.kind == newlineToken || p.token.is(";") {
		p.next()
	}
}

func (p *parser) skipNewlines() {
	for p.token.kind == newlineToken {
		p.next()
	}
}

func (p *parser) atSeparator() bool {
	return p.token.kind == endToken || p.token.kind == newlineToken || p.token.is(";")
}

func (p *parser) endStatement() {
	if !p.atSeparator() {
		p.unexpected("a new line or ';'")
	}
}

// unexpected fails at the current token.
func (p *parser) unexpected(wanted string) { panic(p.notFound(wanted)) }

func (p *parser) notFound(wanted string) *Error {
	fault := &Error{
		Position:   Position{p.source, p.token.offset},
		Message:    fmt.Sprintf("found %s, wanted %s", p.token, wanted),
		Incomplete: p.token.kind == endToken,
	}
	if fault.Incomplete {
		fault.Position.Offset = len(strings.TrimRight(p.source.Text, " \t\r\n"))
	}
	return fault
}

// peek gives the token after the current one.
func (p *parser) peek() token {
	ahead := p.lexer
	ahead.next()
	return ahead.token
}

func (p *parser) accept(symbol string) bool {
	found := p.token.is(symbol)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(symbol string) token {
	if !p.token.is(symbol) {
		p.unexpected("'" + symbol + "'")
	}
	return p.next()
}

// closeBracket takes the partner of open.
func (p *parser) closeBracket(open token, symbol string) {
	if !p.accept(symbol) {
		panic(p.notClosed(open, symbol))
	}
}

func (p *parser) notClosed(open token, symbol string) *Error {
	return p.notFound(fmt.Sprintf("'%s' to close the %s on line %d", symbol, open, Position{p.source, open.offset}.Line()))
}

func (p *parser) name(wanted string) token {
	if p.token.kind != nameToken {
		p.unexpected(wanted)
	}
	return p.next()
}

func (p *parser) descend() {
	p.nesting++
	if p.nesting > maxNesting {
		p.fail(p.token.offset, "nesting is deeper than the limit of %d levels", maxNesting)
	}
}

func (p *parser) node(kind Kind, offset int, text string, kids ...*Node) *Node {
	node := &Node{Kind: kind, Offset: offset, Text: text, Kids: kids}
	for _, kid := range kids {
		if kid != nil {
			node.height = max(node.height, kid.height+1)
		}
	}
	if node.height > maxHeight {
		p.fail(offset, "this chain is longer than the limit of %d operations; split it into several statements", maxHeight)
	}
	return node
}

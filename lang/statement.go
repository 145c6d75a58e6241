package lang

import (
	"slices"
	"strings"
)

// statement = if | while | for | try | function | return | "break" | "continue" | assignment | expression
func (p *parser) statement() *Node {
	switch start := p.token; {
	case start.is("if"):
		return p.ifStatement()
	case start.is("while"):
		p.next()
		return p.node(While, start.offset, "", p.condition(), p.loopBody())
	case start.is("for"):
		return p.forStatement(0)
	case p.acceptBefore("for", "parallel"):
		return p.forStatement(1)
	case p.acceptBefore("for", "unchecked", "parallel"):
		return p.forStatement(2)
	case p.acceptBefore("{", "try"):
		return p.tryStatement(start)
	case start.is("fn") && !p.peek().is("("):
		return p.function()
	case start.is("return"):
		return p.returnStatement()
	case start.is("break"):
		return p.jump(Break)
	case start.is("continue"):
		return p.jump(Continue)
	}
	return p.assignment()
}

// for = [["unchecked"] "parallel"] "for" pattern "in" expression block
func (p *parser) forStatement(words float64) *Node {
	p.next()
	pattern := p.pattern()
	p.expect("in")
	kids := []*Node{p.expression(), p.loopBody()}
	if pattern.Kind == Tuple {
		kids = append(kids, pattern)
	}
	loop := p.node(For, pattern.Offset, pattern.Text, kids...)
	loop.Value = words
	return loop
}

// pattern = part { "," part }, where part = name | "(" pattern ")"
func (p *parser) pattern() *Node {
	p.descend()
	var parts []*Node
	for more := true; more; more = p.accept(",") {
		if open := p.token; open.is("(") {
			p.next()
			parts = append(parts, p.pattern())
			p.closeBracket(open, ")")
		} else {
			name := p.name("the name of the loop's variable, as in for i in range(10) { ... }")
			parts = append(parts, p.node(Name, name.offset, name.text))
		}
	}
	p.nesting--
	if len(parts) == 1 {
		return parts[0]
	}
	pattern, seen := p.node(Tuple, parts[0].Offset, "", parts...), map[string]bool{}
	for _, name := range slices.Backward(namesIn(pattern)) {
		if seen[name.Text] && strings.Trim(name.Text, "_") != "" {
			p.fail(name.Offset, "there are two variables called %s; _ may stand for any that are not needed", name.Text)
		}
		seen[name.Text] = true
	}
	return pattern
}

// try = "try" block "catch" [name] block
func (p *parser) tryStatement(start token) *Node {
	tried := p.block()
	p.skipNewlines()
	if p.token.kind != nameToken || p.token.text != "catch" {
		p.unexpected("catch, as in try { ... } catch why { ... }")
	}
	p.next()
	variable := ""
	if p.token.kind == nameToken {
		variable = p.next().text
	}
	return p.node(Try, start.offset, variable, tried, p.block())
}

// acceptBefore takes the words only if the symbol follows. Anywhere else they are names.
func (p *parser) acceptBefore(symbol string, words ...string) bool {
	before := p.lexer
	for len(words) > 0 && p.token.kind == nameToken && p.token.text == words[0] {
		p.next()
		words = words[1:]
	}
	if len(words) == 0 && symbol == "{" { // a block may start on a later line
		p.skipNewlines()
	}
	if len(words) == 0 && p.token.is(symbol) {
		return true
	}
	p.lexer = before
	return false
}

func (p *parser) jump(kind Kind) *Node {
	if !p.inLoop {
		p.fail(p.token.offset, "%s is outside any loop", p.token)
	}
	return p.node(kind, p.next().offset, "")
}

// return = "return" [expressions]
func (p *parser) returnStatement() *Node {
	if !p.inFunction {
		p.fail(p.token.offset, "'return' is outside any function; exit(0) ends a script")
	}
	start := p.next()
	if p.atSeparator() || p.token.is("}") {
		return p.node(Return, start.offset, "")
	}
	return p.node(Return, start.offset, "", p.expressions().Kids...)
}

// if = "if" expression block { "else" "if" expression block } ["else" block]
func (p *parser) ifStatement() *Node {
	start := p.next()
	kids := []*Node{p.condition(), p.block()}
	for p.acceptElse() {
		if !p.accept("if") {
			kids = append(kids, p.block())
			break
		}
		kids = append(kids, p.condition(), p.block())
	}
	return p.node(If, start.offset, "", kids...)
}

// acceptElse takes an "else", which may start a later line.
func (p *parser) acceptElse() bool {
	before := p.lexer
	p.skipNewlines()
	if p.accept("else") {
		return true
	}
	p.lexer = before
	return false
}

func (p *parser) condition() *Node {
	node := p.expression()
	if p.token.is("=") {
		p.fail(p.token.offset, "a condition cannot assign; write == to compare")
	}
	return node
}

func (p *parser) loopBody() *Node {
	outer := p.inLoop
	p.inLoop = true
	body := p.block()
	p.inLoop = outer
	return body
}

// block = "{" { statement (";" | newline) } "}"
func (p *parser) block() *Node {
	p.descend()
	p.skipNewlines()
	if !p.token.is("{") {
		p.unexpected("'{' to start a block, as in if x > 0 { ... }")
	}
	brackets := p.brackets
	p.brackets = 0 // a newline ends a statement again, in a function that is an argument
	open, outer := p.next(), p.opener
	p.opener = open
	var statements []*Node
	for p.skipSeparators(); !p.token.is("}") && p.token.kind != endToken; p.skipSeparators() {
		statements = append(statements, p.mended(p.blockStatement))
	}
	block := p.node(Block, open.offset, "", statements...)
	p.brackets, p.opener = brackets, outer
	if p.goesOn {
		p.blocks = append(p.blocks, parsedBlock{block, p.lexer})
	}
	if !p.accept("}") {
		p.report(p.notClosed(open, "}"))
	}
	p.nesting--
	return block
}

func (p *parser) blockStatement() *Node {
	node := p.statement()
	if !p.token.is("}") {
		p.endStatement()
	}
	if node.Kind < Assign && !mayBePicture(node) {
		p.reportUnused(node)
	}
	return node
}

func (p *parser) reportUnused(n *Node) {
	p.report(&Error{Position: Position{p.source, n.Offset}, Message: "this value is not used, and a block shows nothing; print it, assign it or return it"})
}

// mayBePicture reports whether an expression could be drawn. Only running it can tell.
func mayBePicture(n *Node) bool {
	for ; n.Kind == Binary && n.Text == "+"; n = n.Kids[0] {
		if !mayBePicture(n.Kids[1]) {
			return false
		}
	}
	if n.Kind == Conditional {
		return mayBePicture(n.Kids[1]) && mayBePicture(n.Kids[2])
	}
	return n.Kind == Call || n.Kind == Method || n.Kind == Name || n.Kind == Field || n.Kind == Index
}

// forgetsReturn reports whether the last statement of a function is a value with no call at its end, as in fn f(a, b) { a + b }.
func forgetsReturn(last *Node) bool {
	if last.Kind == Conditional {
		return forgetsReturn(last.Kids[1]) || forgetsReturn(last.Kids[2])
	}
	if last.Kind == Binary {
		last = last.Kids[1]
	}
	return last.Kind < Assign && last.Kind != Call && last.Kind != Method
}

// assignment = expressions ("=" | "+=" | "-=" | "*=" | "/=") expressions
func (p *parser) assignment() *Node {
	targets := p.expressions()
	if !p.token.is("=") && !p.token.is("+=") && !p.token.is("-=") && !p.token.is("*=") && !p.token.is("/=") {
		if len(targets.Kids) > 1 {
			p.fail(targets.Kids[1].Offset, "values joined by commas need an assignment; write print(a, b) to show several")
		}
		return targets.Kids[0]
	}
	targets = unparenthesised(targets)
	for _, target := range targets.Kids {
		p.checkTarget(target)
	}
	sign := p.next()
	p.skipNewlines()
	values := p.expressions()
	if len(targets.Kids) > 1 {
		values = unparenthesised(values)
	}
	operator := strings.TrimSuffix(sign.text, "=")
	switch {
	case p.token.is("="):
		p.fail(p.token.offset, "assignments do not chain; write a = 0; b = 0")
	case operator != "" && len(targets.Kids)+len(values.Kids) > 2:
		p.fail(sign.offset, "%s takes one target and one value", sign.text)
	case len(values.Kids) > 1 && len(values.Kids) != len(targets.Kids):
		p.fail(sign.offset, "the counts must match: %d on the left of = and %d on the right", len(targets.Kids), len(values.Kids))
	}
	return p.node(Assign, sign.offset, operator, targets, values)
}

// unparenthesised takes the sides of (a, b) = (b, a) for those of a, b = b, a.
func unparenthesised(side *Node) *Node {
	if only := side.Kids[0]; len(side.Kids) == 1 && only.IsSeveral() {
		side.Kids = only.Kids
	}
	return side
}

// target = name { subscripts | "." name }
func (p *parser) checkTarget(target *Node) {
	for target.Kind == Index || target.Kind == Field {
		target = target.Kids[0]
	}
	switch target.Kind {
	case Name:
	case Call:
		p.fail(target.Offset, "cannot assign to a call; index with v[i], or define a function with fn f(x) = ...")
	default:
		p.fail(target.Offset, "only a variable or a part of one can be assigned to; write == to compare")
	}
}

// expressions = expression { "," expression }
func (p *parser) expressions() *Node {
	offset := p.token.offset
	list := []*Node{p.expression()}
	for p.accept(",") {
		p.skipNewlines()
		list = append(list, p.expression())
	}
	return p.node(Tuple, offset, "", list...)
}

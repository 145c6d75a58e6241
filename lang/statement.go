package lang

import "strings"

// statement = if | while | for | function | return | "break" | "continue" | assignment | expression
func (p *parser) statement() *Node {
	switch start := p.token; {
	case start.is("if"):
		return p.ifStatement()
	case start.is("while"):
		p.next()
		return p.node(While, start.offset, "", p.condition(), p.loopBody())
	case start.is("for"):
		return p.forStatement(0)
	case p.acceptBeforeFor("parallel"):
		return p.forStatement(1)
	case p.acceptBeforeFor("unchecked", "parallel"):
		return p.forStatement(2)
	case start.is("fn"):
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

// for = [["unchecked"] "parallel"] "for" name "in" expression block
func (p *parser) forStatement(words float64) *Node {
	p.next()
	variable := p.name("the name of the loop's variable, as in for i in range(10) { ... }")
	p.expect("in")
	loop := p.node(For, variable.offset, variable.text, p.expression(), p.loopBody())
	loop.Value = words
	return loop
}

// acceptBeforeFor takes the words only if "for" follows. Anywhere else they are names.
func (p *parser) acceptBeforeFor(words ...string) bool {
	before := p.lexer
	for len(words) > 0 && p.token.kind == nameToken && p.token.text == words[0] {
		p.next()
		words = words[1:]
	}
	if len(words) == 0 && p.token.is("for") {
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
		p.unexpected("'{' to start a block")
	}
	open := p.next()
	var statements []*Node
	for p.skipSeparators(); !p.token.is("}") && p.token.kind != endToken; p.skipSeparators() {
		node := p.statement()
		if !p.token.is("}") {
			p.endStatement(node)
		}
		if node.Kind < Assign && !mayBePicture(node) {
			p.fail(node.Offset, unusedValue)
		}
		statements = append(statements, node)
	}
	p.closeBracket(open, "}")
	p.nesting--
	return p.node(Block, open.offset, "", statements...)
}

const unusedValue = "this value is not used, and a block shows nothing; print it, assign it or return it"

// mayBePicture reports whether an expression could be drawn. Only running it can tell.
func mayBePicture(n *Node) bool {
	for ; n.Kind == Binary && n.Text == "+"; n = n.Kids[0] {
		if !mayBePicture(n.Kids[1]) {
			return false
		}
	}
	return n.Kind == Call || n.Kind == Method || n.Kind == Name || n.Kind == Field || n.Kind == Index
}

// forgetsReturn reports whether the last statement of a function is a value with no call at its end, as in fn f(a, b) { a + b }.
func forgetsReturn(last *Node) bool {
	if last.Kind == Binary {
		last = last.Kids[1]
	}
	return last.Kind < Assign && last.Kind != Call && last.Kind != Method
}

// function = "fn" name "(" parameters ")" ("=" expressions | block)
func (p *parser) function() *Node {
	p.next()
	name := p.name("the name of the function")
	open := p.token
	parameters := p.arguments()
	p.checkParameters(parameters)

	inLoop, inFunction := p.inLoop, p.inFunction
	p.inLoop, p.inFunction = false, true
	var body *Node
	if p.accept("=") {
		p.skipNewlines()
		values := p.expressions()
		body = p.node(Block, values.Offset, "", p.node(Return, values.Offset, "", values.Kids...))
	} else {
		body = p.block()
		if len(body.Kids) > 0 && forgetsReturn(body.Kids[len(body.Kids)-1]) {
			p.fail(body.Kids[len(body.Kids)-1].Offset, unusedValue)
		}
	}
	p.inLoop, p.inFunction = inLoop, inFunction
	return p.node(Function, name.offset, name.text, p.node(Tuple, open.offset, "", parameters...), body)
}

func (p *parser) checkParameters(parameters []*Node) {
	seen := map[string]bool{}
	for _, parameter := range parameters {
		if parameter.Kind != Name && parameter.Kind != Keyword {
			p.fail(parameter.Offset, "a parameter is a name, or name = default")
		}
		if seen[parameter.Text] {
			p.fail(parameter.Offset, "there are two parameters called %s", parameter.Text)
		}
		seen[parameter.Text] = true
	}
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
	for _, target := range targets.Kids {
		p.checkTarget(target)
	}
	sign := p.next()
	p.skipNewlines()
	values := p.expressions()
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

// target = name { "[" subscripts "]" }
func (p *parser) checkTarget(target *Node) {
	for target.Kind == Index {
		target = target.Kids[0]
	}
	switch target.Kind {
	case Name:
	case Field:
		p.fail(target.Offset, "a table is read-only; copy the column to a variable first: x = t.%s", target.Text)
	case Call:
		p.fail(target.Offset, "cannot assign to a call; index with v[i], or define a function with fn f(x) = ...")
	default:
		p.fail(target.Offset, "only a name or a part of an array can be assigned to; write == to compare")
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

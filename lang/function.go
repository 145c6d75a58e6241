package lang

// function = "fn" name parameters ("=" expressions | block)
func (p *parser) function() *Node {
	p.next()
	name := p.name("the name of the function")
	return p.definition(Function, name, func() []*Node { return p.expressions().Kids })
}

// lambda = "fn" parameters ("=" expression | block)
func (p *parser) lambda() *Node {
	word := p.next()
	if !p.token.is("(") {
		p.unexpected("'(', since a function in an expression has no name: fn(x) = ...")
	}
	return p.definition(Lambda, word, func() []*Node { return []*Node{p.enclosed(p.inArray)} })
}

// definition parses what follows a function's name. results parses what may follow "=".
func (p *parser) definition(kind Kind, name token, results func() []*Node) *Node {
	parameters := p.parameters()
	inLoop, inFunction := p.inLoop, p.inFunction
	p.inLoop, p.inFunction = false, true
	var body *Node
	if p.accept("=") {
		p.skipNewlines()
		offset := p.token.offset
		body = p.node(Block, offset, "", p.node(Return, offset, "", results()...))
	} else {
		body = p.block()
		if len(body.Kids) > 0 && forgetsReturn(body.Kids[len(body.Kids)-1]) {
			p.reportUnused(body.Kids[len(body.Kids)-1])
		}
	}
	p.inLoop, p.inFunction = inLoop, inFunction
	return p.node(kind, name.offset, name.text, parameters, body)
}

// parameters = "(" { (name | name "=" expression | name "..." | "*") "," } ")", the last comma optional
//
// Those after "*", or after the one with "...", are given by name. A "*" is a Spread with no name.
func (p *parser) parameters() *Node {
	open := p.expect("(")
	var list []*Node
	seen, hasDefault, hasRest := map[string]bool{}, false, false
	for !p.token.is(")") && p.token.kind != endToken {
		star := p.token
		if !hasRest && p.accept("*") {
			list, hasRest = append(list, p.node(Spread, star.offset, "")), true
			p.expect(",")
		}
		name := p.name("a parameter: a name, name = default, or name...")
		if seen[name.text] {
			p.fail(name.offset, "there are two parameters called %s", name.text)
		}
		parameter := p.node(Name, name.offset, name.text)
		switch {
		case p.accept("="):
			parameter, hasDefault = p.node(Keyword, name.offset, name.text, p.expression()), true
		case p.token.is("...") && hasRest:
			p.fail(name.offset, "only one parameter can take the rest of the arguments, and none after *")
		case p.accept("..."):
			parameter, hasRest = p.node(Spread, name.offset, name.text, parameter), true
		case hasDefault && !hasRest:
			p.fail(name.offset, "this must come before everything written as name = value")
		}
		list, seen[name.text] = append(list, parameter), true
		if !p.accept(",") {
			break
		}
	}
	p.closeBracket(open, ")")
	return p.node(Tuple, open.offset, "", list...)
}

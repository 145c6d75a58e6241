package lang

import "slices"

// This file has what stands between parentheses and between brackets.

// parenthesised = "(" expression ")" | "(" expression clauses ")" | "(" item "," [item { "," item } [","]] ")"
func (p *parser) parenthesised() *Node {
	open := p.next()
	node := p.item(false)
	switch {
	case p.token.is("for"):
		node = p.comprehension(node)
	case p.token.is(",") || node.Kind == Spread:
		items := []*Node{node}
		for p.accept(",") && !p.token.is(")") {
			items = append(items, p.item(false))
		}
		node = p.node(Array, open.offset, "(", items...)
	}
	p.closeBracket(open, ")")
	return node
}

// item = expression ["..."]
func (p *parser) item(inArray bool) *Node {
	node := p.enclosed(inArray)
	if p.token.is("...") {
		return p.node(Spread, p.next().offset, "", node)
	}
	return node
}

// comprehension parses the clauses that follow an item:
//
//	clauses = "for" pattern "in" binary { "if" binary } [clauses]
//
// Each "for" becomes a function of its variables, which returns the item, or the items of the next "for", if its
// conditions hold. So the variables hide no others afterwards, and a function among the items keeps those of its own turn.
func (p *parser) comprehension(item *Node) *Node {
	p.descend()
	if item.Kind == Spread {
		p.fail(item.Offset, "the item of a comprehension cannot be spread; add another for")
	}
	inArray := p.inArray
	p.inArray = false
	word := p.next()
	pattern := p.pattern()
	p.expect("in")
	sequence := p.binary(orLevel)
	var conditions []*Node
	for p.accept("if") {
		conditions = append(conditions, p.binary(orLevel))
	}
	if p.token.is("else") {
		p.fail(p.token.offset, "an if after the for only picks items; to choose a value, write [a if c else b for x in v]")
	}
	if p.token.is("for") {
		item = p.comprehension(item)
		item.Value = 1
	}
	body := p.node(Block, word.offset, "", p.node(Return, item.Offset, "", item))
	for _, condition := range slices.Backward(conditions) {
		body = p.node(Block, word.offset, "", p.node(If, condition.Offset, "", condition, body))
	}
	p.inArray = inArray
	p.nesting--
	each := p.node(Lambda, word.offset, "fn", p.node(Tuple, pattern.Offset, "", namesIn(pattern)...), body)
	return p.node(Comprehension, word.offset, "", sequence, each, pattern)
}

// array = "[" [item { "," item } [","]] "]" | "[" expression clauses "]"
func (p *parser) array() *Node {
	open := p.next()
	var elements []*Node
	for !p.token.is("]") && p.token.kind != endToken {
		elements = append(elements, p.item(true))
		if len(elements) == 1 && p.token.is("for") {
			node := p.comprehension(elements[0])
			p.closeBracket(open, "]")
			return node
		}
		if !p.accept(",") {
			break
		}
	}
	switch next := p.token; {
	case next.is("for"):
		p.fail(next.offset, "a comprehension has one item; for pairs, write [(a, b) for ...]")
	case next.is(";"):
		p.fail(next.offset, "rows are not separated by ';'; write [[1, 2], [3, 4]]")
	case next.is(":"):
		p.fail(next.offset, "':' only slices; write range(start, stop) for a run of numbers")
	case next.is("("), next.is("["), next.endsOperand() && !next.is("]") && !next.is(")"):
		p.unexpected("a comma between elements, or ']'")
	}
	p.closeBracket(open, "]")
	return p.node(Array, open.offset, "", elements...)
}

// arguments = "(" { item "," } { name "=" expression "," } ")", the last comma optional; an item may have clauses
func (p *parser) arguments() []*Node {
	open := p.expect("(")
	var list []*Node
	keywords := map[string]bool{}
	for !p.token.is(")") && p.token.kind != endToken {
		node := p.item(false)
		if p.token.is("for") {
			node = p.comprehension(node)
		}
		if node.Kind == Name && p.accept("=") {
			if keywords[node.Text] {
				p.fail(node.Offset, "%s is given twice", node.Text)
			}
			keywords[node.Text] = true
			node = p.node(Keyword, node.Offset, node.Text, p.expression())
		} else if len(keywords) > 0 {
			p.fail(node.Offset, "this must come before everything written as name = value")
		}
		list = append(list, node)
		if !p.accept(",") {
			break
		}
	}
	p.closeBracket(open, ")")
	return list
}

// subscripts = "[" subscript { "," subscript } "]"
func (p *parser) subscripts() []*Node {
	open := p.next()
	list := []*Node{p.subscript()}
	for p.accept(",") {
		list = append(list, p.subscript())
	}
	p.closeBracket(open, "]")
	if len(list) == 1 && list[0].IsTuple() && !slices.ContainsFunc(list[0].Kids, IsSpread) { // m[(0, 1)] is m[0, 1], as in NumPy
		return list[0].Kids
	}
	return list
}

// subscript = "..." | expression | [expression] ":" [expression] [":" [expression]]
func (p *parser) subscript() *Node {
	offset := p.token.offset
	if p.accept("...") {
		return p.node(Ellipsis, offset, "")
	}
	var start, step *Node
	if !p.token.is(":") {
		start = p.expression()
	}
	if !p.accept(":") {
		return start
	}
	stop := p.bound()
	if p.accept(":") {
		step = p.bound()
	}
	return p.node(Slice, offset, "", start, stop, step)
}

func (p *parser) bound() *Node {
	if p.token.is(":") || p.token.is(",") || p.token.is("]") {
		return nil
	}
	return p.expression()
}

package lang

import "strings"

// How tightly operators bind, loosest first.
const (
	orLevel = iota + 1
	andLevel
	notLevel
	compareLevel
	sumLevel
	productLevel
	signLevel
	powerLevel
)

// infix gives a binary operator's level and its spelling in the tree. Any other token has level 0.
func infix(t token) (level int, operator string) {
	if t.kind != symbolToken {
		return 0, ""
	}
	switch t.text {
	case "or", "||":
		return orLevel, "or"
	case "|":
		return orLevel, t.text
	case "and", "&&":
		return andLevel, "and"
	case "&":
		return andLevel, t.text
	case "==", "!=", "<", "<=", ">", ">=":
		return compareLevel, t.text
	case "+", "-":
		return sumLevel, t.text
	case "*", "/", "%", "@":
		return productLevel, t.text
	case "^", "**":
		return powerLevel, "^"
	}
	return 0, ""
}

func (p *parser) expression() *Node { return p.enclosed(false) }

// enclosed parses a whole expression, which is or is not an element of an array literal.
func (p *parser) enclosed(inArray bool) *Node {
	outer := p.inArray
	p.inArray = inArray
	node := p.binary(orLevel)
	p.inArray = outer
	return node
}

// binary = prefix { operator binary }, taking the operators that bind at least as tightly as loosest
func (p *parser) binary(loosest int) *Node {
	p.descend()
	left := p.prefix()
	for compared := false; ; {
		level, operator := infix(p.token)
		if level < loosest {
			p.nesting--
			return left
		}
		sign := p.next()
		if level == compareLevel && compared {
			p.fail(sign.offset, "comparisons do not chain; write a < b and b < c")
		}
		if level == sumLevel && p.inArray && sign.spaceBefore && !p.token.spaceBefore {
			p.fail(sign.offset, "this could be one element or two; write [a, %sb] or [a %s b]", operator, operator)
		}
		compared = level == compareLevel
		p.skipNewlines()
		left = p.node(Binary, sign.offset, operator, left, p.binary(min(level+1, powerLevel)))
	}
}

// prefix = ("not" | "!" | "-" | "+") binary | postfix
func (p *parser) prefix() *Node {
	switch sign := p.token; {
	case p.accept("not"):
		return p.node(Unary, sign.offset, "not", p.binary(notLevel))
	case p.accept("!"):
		return p.node(Unary, sign.offset, "not", p.binary(signLevel))
	case p.accept("-"), p.accept("+"):
		return p.node(Unary, sign.offset, sign.text, p.binary(signLevel))
	}
	return p.postfix()
}

// postfix = operand { arguments | subscripts | "." name [arguments] }
func (p *parser) postfix() *Node {
	node := p.operand()
	for {
		switch start := p.token; {
		case p.inArray && start.spaceBefore && !start.is("."):
			return node
		case start.is("("):
			node = p.node(Call, node.Offset, "", append([]*Node{node}, p.arguments()...)...)
		case start.is("["):
			node = p.node(Index, start.offset, "", append([]*Node{node}, p.subscripts()...)...)
		case p.accept("."):
			name := p.name("the name of a method or column")
			if p.token.is("(") {
				node = p.node(Method, name.offset, name.text, append([]*Node{node}, p.arguments()...)...)
			} else {
				node = p.node(Field, name.offset, name.text, node)
			}
		default:
			return node
		}
	}
}

// operand = number | string | name | "true" | "false" | "(" expression ")" | array
func (p *parser) operand() *Node {
	switch start := p.token; {
	case start.kind == numberToken:
		node := &Node{Kind: Number, Offset: start.offset, Text: start.text, Value: p.numberValue(p.next())}
		if strings.HasSuffix(start.text, "i") {
			node.Kind = Imaginary
		}
		return node
	case start.kind == stringToken:
		return p.node(String, start.offset, p.next().text)
	case start.kind == nameToken:
		return p.node(Name, start.offset, p.next().text)
	case p.accept("true"):
		return &Node{Kind: Bool, Offset: start.offset, Value: 1}
	case p.accept("false"):
		return &Node{Kind: Bool, Offset: start.offset}
	case p.accept("("):
		node := p.expression()
		if p.token.is(",") {
			p.fail(p.token.offset, "there are no tuples; write [a, b] for an array or a shape")
		}
		p.closeBracket(start, ")")
		return node
	case start.is("["):
		return p.array()
	}
	p.unexpected("a value")
	return nil
}

// array = "[" [expression { "," expression } [","]] "]"
func (p *parser) array() *Node {
	open := p.next()
	var elements []*Node
	for !p.token.is("]") && p.token.kind != endToken {
		elements = append(elements, p.enclosed(true))
		if !p.accept(",") {
			break
		}
	}
	switch next := p.token; {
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

// arguments = "(" { expression "," } { name "=" expression "," } ")", the last comma optional
func (p *parser) arguments() []*Node {
	open := p.expect("(")
	var list []*Node
	keywords := map[string]bool{}
	for !p.token.is(")") && p.token.kind != endToken {
		node := p.expression()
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
	return list
}

// subscript = expression | [expression] ":" [expression] [":" [expression]]
func (p *parser) subscript() *Node {
	offset := p.token.offset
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

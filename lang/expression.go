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
	case "==", "!=", "<", "<=", ">", ">=", "in":
		return compareLevel, t.text
	case "not":
		return compareLevel, "not in"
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
	node := p.conditional()
	p.inArray = outer
	return node
}

// conditional = binary ["if" binary "else" conditional]
func (p *parser) conditional() *Node {
	node := p.binary(orLevel)
	if !p.token.is("if") {
		return node
	}
	p.descend()
	word := p.next()
	condition := p.binary(orLevel)
	if !p.accept("else") {
		p.unexpected("'else', as in a if c else b")
	}
	p.skipNewlines()
	node = p.node(Conditional, word.offset, "", condition, node, p.conditional())
	p.nesting--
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
		if sign.is("not") {
			p.expect("in")
		}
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
		if p.token.kind == endToken && p.brackets == 0 { // as in i++, which no further line can mend
			p.fail(sign.offset, "this %s has no value after it", sign.text)
		}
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

// operand = number | string | template | name | "true" | "false" | lambda | parenthesised | array
func (p *parser) operand() *Node {
	switch start := p.token; {
	case start.kind == numberToken:
		node := &Node{Kind: Number, Offset: start.offset, Text: start.text, Value: p.numberValue(p.next())}
		if strings.ContainsAny(start.text, "ij") {
			node.Kind = Imaginary
		}
		return node
	case start.kind == stringToken:
		return p.node(String, start.offset, p.next().text)
	case start.kind == templateToken:
		return p.template()
	case start.is("fn"):
		return p.lambda()
	case start.kind == nameToken:
		return p.node(Name, start.offset, p.next().text)
	case p.accept("true"):
		return &Node{Kind: Bool, Offset: start.offset, Value: 1}
	case p.accept("false"):
		return &Node{Kind: Bool, Offset: start.offset}
	case start.is("("):
		return p.parenthesised()
	case start.is("["):
		return p.array()
	}
	p.unexpected("a value")
	return nil
}

package lang

import (
	"slices"
	"strings"
)

// longestLookAhead keeps the time for one very long line in proportion to its length.
const longestLookAhead = 1000

// skipper passes over a broken statement from its start. It gathers the names that the statement may
// have been meant to define, and parses its blocks, since they may have faults of their own.
type skipper struct {
	*parser
	first     token
	reached   int           // where the parser stood when it failed
	parsed    []parsedBlock // before that, and not yet passed again
	isTooDeep bool          // so its blocks are only brackets

	kids      []*Node
	previous  token
	open      int  // brackets of any kind
	braces    int  // those of them that are braces, as around another language's dictionary
	wantsBody bool // a word such as if has been passed, and not yet its block
	isValue   bool // the = of an assignment has been passed
}

func (s *skipper) skipStatement() *Node {
	for goesOn := true; goesOn; {
		s.brackets = 0 // so that every line's end is a token
		switch t := s.token; {
		case t.kind == endToken, t.is("}") && s.closesOuterBlock(), t.is(";") && s.open == 0 && t.offset >= s.reached:
			goesOn = false
		case t.kind == newlineToken:
			goesOn = s.skipLineEnd()
		case t.is("{") && s.opensBlock():
			s.skipBlock()
		default:
			s.skipToken()
		}
	}
	s.brackets = 0
	return &Node{Kind: Broken, Offset: s.first.offset, Kids: s.kids}
}

// closesOuterBlock is false for a brace in the middle of a line that is indented as a part of that block.
func (s *skipper) closesOuterBlock() bool {
	indent := s.indent(s.token)
	return s.nesting > 0 && s.braces == 0 && (indent <= s.indent(s.opener) || s.token.offset == s.lineStart(s.token)+indent)
}

func (s *skipper) skipToken() {
	t := s.token
	if t.kind == templateToken {
		s.offset = t.offset + badLength(s.source.Text[t.offset:])
	}
	s.next()
	switch {
	case t.is("("), t.is("["):
		s.open++
	case t.is(")"), t.is("]"):
		s.open = max(s.open-1, s.braces)
	case t.is("{"):
		s.open, s.braces = s.open+1, s.braces+1
	case t.is("}") && s.braces > 0:
		s.open, s.braces = s.open-1, s.braces-1
	case t.is("=") && s.open == 0:
		s.isValue = !s.wantsBody
		if s.previous.is(")") && s.first.kind == nameToken { // as in f(x) = 2 * x
			s.kids = append(s.kids, &Node{Kind: Name, Offset: s.first.offset, Text: s.first.text})
		}
	case startsCompound(t):
		s.wantsBody, s.isValue = true, false
	case t.kind == nameToken && s.mayDefine():
		s.kids = append(s.kids, &Node{Kind: Name, Offset: t.offset, Text: t.text})
	}
	s.previous = t
}

func startsCompound(t token) bool {
	return t.is("if") || t.is("else") || t.is("while") || t.is("for") || t.is("fn")
}

// mayDefine is for the name that has just been passed.
func (s *skipper) mayDefine() bool {
	switch {
	case s.previous.is("."):
		return false
	case s.token.is("("): // it is called, unless it follows a word such as def, or is in MATLAB's function y = f(x)
		return s.previous.is("fn") || s.first.kind == nameToken && (s.previous == s.first || s.first.text == "function")
	}
	return !s.isValue || s.token.is("=")
}

func (s *skipper) opensBlock() bool {
	if len(s.parsed) > 0 && s.parsed[0].node.Offset == s.token.offset {
		return true
	}
	isExpected := s.wantsBody || s.previous.endsOperand() && s.token.spaceBefore
	if s.isTooDeep || s.token.offset < s.reached || !isExpected {
		return false
	}
	// A brace that neither ends its line nor has a partner on it is probably a slip.
	after := strings.TrimLeft(FirstLine(s.rest()[:min(len(s.rest()), longestLookAhead)]), " \t")
	return after == "" || after[0] == '#' || strings.HasPrefix(after, "//") || strings.Contains(after, "}")
}

func (s *skipper) skipBlock() {
	s.previous = token{kind: symbolToken, text: "}"}
	if len(s.parsed) > 0 && s.parsed[0].node.Offset == s.token.offset {
		s.kids, s.lexer, s.parsed = append(s.kids, s.parsed[0].node), s.parsed[0].end, s.parsed[1:]
		s.brackets = 0
		s.accept("}")
	} else {
		s.addBody(s.block)
	}
	if startsCompound(s.first) { // a bracket that its head left open ends here
		s.open = s.braces
	}
	s.wantsBody = false
}

// addBody parses a block, which may be that of a loop or of a function.
func (s *skipper) addBody(parse func() *Node) {
	outer := s.surroundings
	s.inLoop, s.inFunction = true, true
	if fault := catch(func() { s.kids = append(s.kids, parse()) }); fault != nil {
		s.report(fault)
	}
	s.surroundings = outer
}

// skipLineEnd moves on to the next line, unless the statement ends with this one.
func (s *skipper) skipLineEnd() (goesOn bool) {
	lineEnd := s.lexer
	s.skipNewlines()
	s.isValue = false
	if s.wantsBody && s.previous.kind == badToken { // a string that is not closed has swallowed the end of the head
		s.open = s.braces
	}
	t := s.token
	switch {
	case t.kind == endToken:
	case t.offset < s.reached, s.isTooDeep && s.open > 0:
		return true
	case s.open > 0:
		goesOn = s.continuesBrackets()
	case t.is("else"), t.is("{") && s.wantsBody, t.kind == nameToken && t.text == "catch":
		return true
	case s.indent(t) > s.indent(s.first) && !s.isTooDeep:
		if level, _ := infix(s.previous); level > 0 || s.previous.is(",") || s.previous.is("=") {
			return true
		}
		return s.skipIndented()
	}
	if !goesOn {
		s.lexer = lineEnd
	}
	return goesOn
}

// continuesBrackets reports whether the line that starts here belongs in the brackets that are open.
func (s *skipper) continuesBrackets() bool {
	t := s.token
	if t.is("}") {
		return s.braces > 0 && s.indent(t) >= s.indent(s.first)
	}
	mayStart := t.kind == nameToken || t.kind == symbolToken && IsReserved(t.text)
	if !mayStart || s.indent(t) > s.indent(s.first) {
		return true
	}
	return s.previous.is(",") && t.kind == nameToken && t.offset != s.reached && !strings.HasPrefix(s.rest(), " = ")
}

// skipIndented takes the lines that are indented under the statement for a block without its opening brace.
// It reports whether something closes that block, after which the line goes on.
func (s *skipper) skipIndented() (isClosed bool) {
	indent, lineEnd := s.indent(s.first), s.lexer
	s.addBody(func() *Node {
		s.descend()
		s.opener = s.first
		body := &Node{Kind: Block, Offset: s.token.offset}
		for isInside := true; isInside; {
			body.Kids = append(body.Kids, s.mended(s.blockStatement))
			for s.token.is(";") {
				s.next()
			}
			lineEnd = s.lexer
			s.skipSeparators()
			isInside = s.token.kind != endToken && !s.token.is("}") && (lineEnd.token.kind != newlineToken || s.indent(s.token) > indent)
		}
		return body
	})
	isCloser := s.token.is("}") || s.token.kind == nameToken && slices.Contains([]string{"end", "endif", "endfor", "endwhile", "endfunction"}, s.token.text)
	switch {
	case isCloser && s.indent(s.token) == indent:
		s.previous, s.wantsBody = s.next(), false
	case s.token.is("else") && s.indent(s.token) == indent:
	default:
		s.lexer = lineEnd
		return false
	}
	return true
}

func (s *skipper) lineStart(t token) int { return Position{s.source, t.offset}.locate().lineStart }

// indent counts the spaces and tabs that a token's line starts with.
func (s *skipper) indent(t token) int {
	line := s.source.Text[s.lineStart(t):]
	return len(line) - len(strings.TrimLeft(line, " \t"))
}

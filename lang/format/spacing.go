package format

import "strings"

// role is what a token does, as far as that decides the space around it.
type role uint8

const (
	spaced          role = iota // a value, a word, or an operator with a space on each side
	opener                      // ( [ {
	closer                      // ) ] }
	endOfParameters             // the ) after those of a function
	separator                   // , ;
	prefix                      // the sign in -x or !x
	tight                       // has no space on either side: x^2, v[i:j], f(axis=0), t.name, rest...
)

func (p *printer) roleOf(i int, startsLine bool) role {
	inside := p.innermost().kind
	switch p.tokens[i].Text {
	case "(", "[", "{":
		return opener
	case ")", "]", "}":
		if inside == parameters {
			return endOfParameters
		}
		return closer
	case ",", ";":
		return separator
	case "^", "**", ":", ".", "...":
		return tight
	case "!":
		return prefix
	case "+", "-":
		if startsLine && inside == block || !p.followsValue(i) {
			return prefix
		}
	case "=":
		if inside == brackets && p.before != endOfParameters {
			return tight
		}
	}
	return spaced
}

// followsValue reports whether an operand ends just before a token. Within a statement, only a function's brace can stand there.
func (p *printer) followsValue(i int) bool {
	previous := p.token(i - 1)
	return previous.EndsOperand() || previous.Text == "}"
}

// needsSpace reports whether a space parts a token from the one before it on its line.
func (p *printer) needsSpace(i int, role role) bool {
	previous, text := p.tokens[i-1].Text, p.tokens[i].Text
	switch {
	case role == separator:
		return false
	case text == "}":
		return previous != "{"
	case role == closer, role == endOfParameters:
		return false
	case p.before == separator, previous == "{":
		return true
	case p.wouldJoinNumber(i):
		return true
	case p.before == opener, p.before == prefix, p.before == tight, role == tight:
		return false
	case text == "(", text == "[":
		return previous != "fn" && !p.followsValue(i)
	}
	return true
}

// wouldJoinNumber reports whether a point would be read as part of the number before it, were there no space:
// in "2. ...", in "2 .e5", and in "2 ." at the end of a line.
func (p *printer) wouldJoinNumber(i int) bool {
	number := p.tokens[i-1]
	if !number.IsNumber() {
		return false
	}
	switch p.tokens[i].Text {
	case "...":
		return strings.HasSuffix(number.Text, ".")
	case ".":
		name := p.tokens[i+1].Text
		isExponent := len(name) > 1 && (name[0] == 'e' || name[0] == 'E') && '0' <= name[1] && name[1] <= '9'
		return isExponent || p.startsLine(i+1)
	}
	return false
}

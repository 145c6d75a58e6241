package assist

import (
	"math"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/lang"
)

// outliner makes an Outline, a token at a time.
type outliner struct {
	*Outline
	inner   *level
	latest  *definition
	pending []*definition // that the statement under way assigns
}

func (r *outliner) readAll() {
	all := r.tokens
	r.tokens = all[:0]
	for i, t := range all {
		if t.text == "\n" && r.goesOn(all[i+1:]) {
			continue
		}
		r.tokens = append(r.tokens, t)
		r.read(t)
		r.tokens[r.here()].level = r.inner
	}
}

// here is the index of the token that is being read.
func (r *outliner) here() int { return len(r.tokens) - 1 }

// back gives an earlier token: 1 is the one before that being read.
func (r *outliner) back(steps int) token { return r.token(r.here() - steps) }

// goesOn reports whether a statement carries on over a line end. It does not if the next line can only be a new one,
// so that a bracket which is still to be closed does not swallow the rest of the file.
func (r *outliner) goesOn(following []token) bool {
	last := r.back(0)
	var next [2]token
	copy(next[:], following)
	switch {
	case next[0].text == "while", next[0].text == "return", next[0].text == "fn" && next[1].kind == nameToken:
		return false
	case r.inner.inBrackets:
		return !last.endsOperand() || next[0].kind != nameToken
	case next[1].text == "=":
		return false
	}
	return last.kind == symbolToken && (strings.ContainsAny(last.text, "=+-*/%@^<>&|") || last.text == "and" || last.text == "or")
}

func (r *outliner) read(t token) {
	switch t.kind {
	case nameToken:
		r.readName()
	case stringToken:
		r.readString(t)
	case holeStartToken:
		r.open(stringHole)
	case holeEndToken:
		r.closeWhile(func(l *level) bool { return l.part != stringHole })
		r.close()
	case symbolToken:
		r.readSymbol(t.text)
	}
}

func (r *outliner) readName() {
	switch before := r.back(1).text; {
	case before == "fn", before == "catch":
		r.define(r.inner.scope, r.here())
	case r.inner.part == parameters && (before == "(" || before == ","):
		r.define(r.inner, r.here()).isParameter = true
	}
}

func (r *outliner) readString(t token) {
	verb := r.back(2).text
	if r.back(1).text != "(" || verb != "import" && verb != "include" {
		return
	}
	if statements, err := lang.Parse(&lang.Source{Text: t.text}); err == nil && statements[0].Node.Kind == lang.String {
		r.links = append(r.links, link{token: r.here(), path: statements[0].Node.Text, isInclude: verb == "include"})
	}
}

func (r *outliner) readSymbol(symbol string) {
	switch symbol {
	case "(":
		r.openParenthesis()
	case "[":
		r.open(brackets)
	case "{":
		r.openBrace()
	case ")", "]":
		r.closeBracket()
	case "}":
		r.endStatement()
		r.close()
	case ";", "\n":
		r.endStatement()
	case ",":
		if r.inner.inBrackets { // elsewhere, fn f(x) = a, b has two results
			r.closeWhile(isShortFunction)
		}
	case "=":
		r.readEquals()
	case "in":
		r.readIn()
	}
}

func (r *outliner) open(part levelPart) {
	r.inner = &level{outer: r.inner, scope: r.inner.scope, opener: r.here(), part: part, inBrackets: part != block}
}

func (r *outliner) close() {
	if r.inner != r.top {
		r.inner = r.inner.outer
	}
}

func (r *outliner) closeWhile(holds func(*level) bool) {
	for r.inner != r.top && holds(r.inner) {
		r.close()
	}
}

func isShortFunction(l *level) bool { return l.part == shortBody || l.part == beforeBody }

func (r *outliner) endStatement() {
	r.closeWhile(func(l *level) bool { return l.part != block && l.part != stringHole })
	for _, d := range r.pending {
		d.from = r.here()
	}
	r.pending = r.pending[:0]
}

func (r *outliner) openParenthesis() {
	// The name that is given what these parentheses make, as in f = fn( and t = table(.
	isAssigned := r.latest != nil && r.latest.value == r.here()-1
	switch before := r.back(1); {
	case before.text == "fn", before.kind == nameToken && r.back(2).text == "fn":
		r.open(parameters)
		r.inner.scope = r.inner
		if isAssigned || before.kind == nameToken {
			r.latest.function = r.inner
		}
	case before.kind == nameToken:
		r.open(arguments)
		if isAssigned && before.text == "table" {
			r.inner.table, r.latest.fields = r.latest, namespace{}
		}
	default:
		r.open(brackets)
	}
}

func (r *outliner) openBrace() {
	if r.inner.part == beforeBody {
		r.inner.part, r.inner.inBrackets = block, false
		return
	}
	r.endStatement()
	r.open(block)
}

// closeBracket leaves a function's parameters open, as the level of its body.
func (r *outliner) closeBracket() {
	r.closeWhile(isShortFunction)
	switch r.inner.part {
	case parameters:
		r.inner.part, r.inner.closer, r.inner.inBrackets = beforeBody, r.here(), r.inner.outer.inBrackets
	case brackets, arguments:
		r.close()
	}
}

func (r *outliner) readEquals() {
	switch {
	case r.inner.part == beforeBody:
		r.inner.part = shortBody
	case r.inner.table != nil && r.back(1).kind == nameToken:
		r.add(r.inner.table.fields, r.here()-1).value = r.here() + 1
	case r.inner.inBrackets:
	case r.back(2).text == "." && r.back(1).kind == nameToken:
		r.assignField()
	default:
		r.assign()
	}
}

func (r *outliner) assign() {
	targets, _ := r.targets()
	for _, target := range targets {
		d := r.define(r.inner.scope, target)
		d.from, r.pending = math.MaxInt, append(r.pending, d)
		if len(targets) == 1 {
			d.value = r.here() + 1
		}
	}
}

// assignField reads t.name = as far as the =, which may add a field to a table.
func (r *outliner) assignField() {
	tables := r.inner.scope.names[r.back(3).text]
	if len(tables) > 0 && tables[len(tables)-1].fields != nil && r.back(4).text != "." {
		r.add(tables[len(tables)-1].fields, r.here()-1).value = r.here() + 1
	}
}

func (r *outliner) readIn() {
	targets, before := r.targets()
	if before != "for" {
		return
	}
	owner := r.inner.scope
	if r.inner.inBrackets { // a comprehension's variables are its own
		owner = r.inner
	}
	for _, target := range targets {
		r.define(owner, target)
	}
}

// targets gives the names in the pattern that was just read, such as a, (b, c), and the token before it.
func (r *outliner) targets() (names []int, before string) {
	for i, t := range slices.Backward(r.tokens[:r.here()]) {
		switch {
		case t.kind == nameToken && r.text(i-1) != ".":
			names = append(names, i)
		case t.text != "," && t.text != "(" && t.text != ")":
			return names, t.text
		}
	}
	return names, ""
}

func (r *outliner) define(owner *level, token int) *definition {
	if owner.names == nil {
		owner.names = namespace{}
	}
	d := r.add(owner.names, token)
	d.isLocal = owner != r.top
	return d
}

func (r *outliner) add(names namespace, token int) *definition {
	r.latest = &definition{outline: r.Outline, token: token, from: token}
	names[r.text(token)] = append(names[r.text(token)], r.latest)
	return r.latest
}

package session

import (
	"regexp"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/highlight"
)

// outline is what code that has not run tells of the place where it ends. Such code is half typed and does not parse,
// so this goes by its tokens.
type outline struct {
	quote     int // the offset of the quote of a string that is still open, or -1
	inComment bool

	code   string
	tokens []token  // that have been read
	levels []*level // the top level, and then all that is open
}

type token struct {
	text   string
	offset int
}

// level is a bracket that is still open, or a function's body.
type level struct {
	opener      token // "=" for the body of fn f(x) = ..., and empty for the top level
	isScope     bool  // what is assigned in it is its own
	definitions []*definition
	function    *definition // whose parameters this bracket holds
	takesNames  bool        // the parameters from here on are given by name
	table       *definition // whose columns this bracket holds, as in t = table(
}

// definition is a name that the code gives a value.
type definition struct {
	name     string
	offset   int
	isLocal  bool
	heading  string   // of a function, as in fn f(x, n = 2)
	keywords []string // of a function
	columns  []string // of a table
}

func outlineOf(code string) *outline {
	o := &outline{quote: -1, code: code, levels: []*level{{isScope: true}}}
	pattern := regexp.MustCompile(`#.*|//|` + highlight.Strings + `|[\p{L}\p{N}_]+|[=!<>]=|\.\.\.|\n|\S`)
	padded := code + " " // only a string that is open takes this space in
	for _, span := range pattern.FindAllStringIndex(padded, -1) {
		t := token{padded[span[0]:span[1]], span[0]}
		o.inComment = o.inComment && t.text != "\n" || t.text[0] == '#' || t.text == "//" && !o.followsOperand()
		switch {
		case o.inComment:
		case span[1] > len(code):
			o.quote = t.offset + strings.IndexAny(t.text, `"'`)
		case t.text == "\n" && (o.isInBrackets() || o.back(1) == "="): // the statement goes on
		default:
			o.read(t)
			o.tokens = append(o.tokens, t)
		}
	}
	return o
}

// find gives the definition that a name has at the end of the code, or nil.
func (o *outline) find(name string) *definition {
	for _, l := range slices.Backward(o.levels) {
		for _, d := range slices.Backward(l.definitions) {
			if d.name == name {
				return d
			}
		}
	}
	return nil
}

// names lists those in scope, but for the one that is being typed.
func (o *outline) names() (names []string) {
	for _, l := range o.levels {
		for _, d := range l.definitions {
			if d.offset+len(d.name) < len(o.code) {
				names = append(names, d.name)
			}
		}
	}
	return names
}

// openCalls gives the offsets of the open parentheses, from the inside out.
func (o *outline) openCalls() (offsets []int) {
	for _, l := range slices.Backward(o.levels) {
		if l.opener.text == "(" && l.function == nil {
			offsets = append(offsets, l.opener.offset)
		}
	}
	return offsets
}

func (o *outline) read(t token) {
	inner := o.inner()
	switch t.text {
	case "(", "[":
		o.openBracket(t)
	case "{", "=":
		o.openBodyOrAssign(t)
	case ")", "]", "}":
		o.endShortBodies()
		o.close(t)
	case ",", ";", "\n":
		if t.text != "," || o.isInBrackets() { // fn f(x) = a, b has two results
			o.endShortBodies()
		}
	case "*", "...":
		inner.takesNames = inner.takesNames || t.text == "..." || o.startsItem()
	case "in":
		if targets, before := o.targets(); before == "for" {
			o.define(targets...)
		}
	default:
		switch {
		case !isName(t.text):
		case o.back(1) == "fn" || o.back(1) == "catch":
			o.define(t)
		case inner.function != nil && o.startsItem():
			o.define(t)
			if inner.takesNames {
				inner.function.keywords = append(inner.function.keywords, t.text)
			}
		}
	}
}

func (o *outline) openBracket(t token) {
	opened := &level{opener: t}
	switch {
	case o.back(1) == "fn":
		opened.function, opened.isScope = &definition{}, true
	case o.back(2) == "fn" && isName(o.back(1)):
		opened.function, opened.isScope = o.find(o.back(1)), true
	case o.back(1) == "table" && o.back(2) == "=" && !o.isInBrackets():
		opened.table = o.find(o.back(3))
	}
	o.levels = append(o.levels, opened)
}

// close leaves a function's parameters open, as the level of its body.
func (o *outline) close(t token) {
	switch inner := o.inner(); {
	case inner.function != nil:
		inner.function.heading = "fn " + inner.function.name + o.code[inner.opener.offset:t.offset+1]
		inner.function, inner.opener = nil, t
	case len(o.levels) > 1:
		o.levels = o.levels[:len(o.levels)-1]
	}
}

func (o *outline) openBodyOrAssign(t token) {
	switch inner := o.inner(); {
	case inner.opener.text == ")":
		inner.opener = t
	case t.text == "{":
		o.levels = append(o.levels, &level{opener: t})
	case inner.function != nil:
		inner.function.keywords = append(inner.function.keywords, o.back(1))
	case inner.table != nil:
		inner.table.columns = append(inner.table.columns, o.back(1))
	case !o.isInBrackets():
		if targets, before := o.targets(); before != "." {
			o.define(targets...)
		}
	}
}

// endShortBodies ends the functions that have = and no braces.
func (o *outline) endShortBodies() {
	for o.inner().opener.text == "=" || o.inner().opener.text == ")" {
		o.levels = o.levels[:len(o.levels)-1]
	}
}

// targets gives the names in the pattern that was just read, such as a, (b, c), and the token before it.
func (o *outline) targets() (names []token, before string) {
	for _, t := range slices.Backward(o.tokens) {
		switch {
		case isName(t.text):
			names = append(names, t)
		case !slices.Contains([]string{",", "(", ")"}, t.text):
			return names, t.text
		}
	}
	return names, ""
}

func (o *outline) define(names ...token) {
	scope := len(o.levels) - 1
	for !o.levels[scope].isScope {
		scope--
	}
	for _, t := range names {
		o.levels[scope].definitions = append(o.levels[scope].definitions, &definition{name: t.text, offset: t.offset, isLocal: scope > 0})
	}
}

func (o *outline) inner() *level { return o.levels[len(o.levels)-1] }

// back gives the text of an earlier token: 1 is the latest.
func (o *outline) back(steps int) string {
	if steps > len(o.tokens) {
		return ""
	}
	return o.tokens[len(o.tokens)-steps].text
}

func (o *outline) startsItem() bool { return o.back(1) == "(" || o.back(1) == "," }

// followsOperand tells the operator // from the start of a comment.
func (o *outline) followsOperand() bool {
	last := o.back(1)
	return lastName(last) != "" && !lang.IsReserved(last) || strings.ContainsAny(last, `)]"'`)
}

// isInBrackets reports whether a line end is only space here, and = names an argument.
func (o *outline) isInBrackets() bool {
	for _, l := range slices.Backward(o.levels) {
		if l.opener.text != "=" {
			return l.opener.text == "(" || l.opener.text == "["
		}
	}
	return false
}

func isName(text string) bool {
	return text != "" && lang.WordLength(text) == len(text) && !strings.ContainsAny(text[:1], "0123456789") && !lang.IsReserved(text)
}

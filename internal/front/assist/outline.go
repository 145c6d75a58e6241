package assist

import (
	"slices"
	"sort"

	"github.com/clrepl/clrepl/lang"
)

// Outline is the brackets, scopes and definitions of a source. Code that is half typed does not parse,
// so this goes by its tokens.
type Outline struct {
	source *lang.Source
	tokens []token // but for the line ends inside a statement
	top    *level
	links  []link
}

// level is the top level, a pair of brackets, a block, or a function from its parameters to the end of its body.
type level struct {
	outer  *level
	scope  *level // that has what is assigned here: a function, or the top level
	opener int    // the index of a token
	closer int    // that of the ) after a function's parameters
	// names are its variables. Brackets have those of a comprehension.
	names namespace

	part       levelPart
	inBrackets bool        // a line end is only space here, and = names an argument
	table      *definition // whose fields these brackets hold, as in t = table(
}

// levelPart says what a level is. That of a function changes as it is read.
type levelPart uint8

const (
	block levelPart = iota
	brackets
	arguments
	stringHole
	parameters
	beforeBody
	shortBody // after the = of fn f(x) = ...
)

// namespace has the definitions of each name, in the order written.
type namespace map[string][]*definition

// definition is a place where the code gives a name a value.
type definition struct {
	outline *Outline
	token   int // the index of the name
	// from is the index of the first token that sees it. In x = x + 1 the second x is an earlier one.
	from        int
	value       int // the index of the first token of what a lone name is assigned, or 0
	isLocal     bool
	isParameter bool
	function    *level    // if it names one
	fields      namespace // if it names a table
}

func (d *definition) name() string { return d.outline.tokens[d.token].text }

// link is a call of import or include with a plain string.
type link struct {
	token     int // the index of the string
	path      string
	isInclude bool
}

// NewOutline reads a source, in time that grows with its length.
func NewOutline(source *lang.Source) *Outline {
	o := &Outline{source: source, tokens: scan(source.Text), top: &level{}}
	o.top.scope = o.top
	(&outliner{Outline: o, inner: o.top}).readAll()
	return o
}

// token gives one with no text for an index that is out of range.
func (o *Outline) token(i int) token {
	if i < 0 || i >= len(o.tokens) {
		return token{level: o.top}
	}
	return o.tokens[i]
}

func (o *Outline) text(i int) string { return o.token(i).text }

// lastBefore gives the index of the last token that starts before an offset, or -1.
func (o *Outline) lastBefore(offset int) int {
	return sort.Search(len(o.tokens), func(i int) bool { return o.tokens[i].offset >= offset }) - 1
}

// span gives the place of a token.
func (o *Outline) span(i int) Span { return Span{o.source, o.tokens[i].offset, o.tokens[i].end()} }

// linkAt gives the link whose string is a token, or nil.
func (o *Outline) linkAt(token int) *link {
	if i, found := slices.BinarySearchFunc(o.links, token, func(l link, token int) int { return l.token - token }); found {
		return &o.links[i]
	}
	return nil
}

// items cuts what stands in a level's brackets at their commas, and stops before the token end.
// Each item is the index of its first token, and that of the one after its last.
func (o *Outline) items(l *level, end int) (items [][2]int) {
	start, i := l.opener+1, l.opener+1
	for ; i < end; i++ {
		t := o.tokens[i]
		if t.level.opener < l.opener || t.level == o.top || i == l.closer {
			break
		}
		if t.text == "," && t.level == l {
			items, start = append(items, [2]int{start, i}), i+1
		}
	}
	return append(items, [2]int{start, i})
}

// TokenAt gives the place of the token that starts at an offset, or else of the rest of the one that holds it.
// Between tokens it is empty.
func (o *Outline) TokenAt(offset int) Span {
	i := o.lastBefore(offset + 1)
	t := o.token(i)
	if t.end() <= offset || t.text == "\n" {
		return Span{o.source, offset, offset}
	}
	if t.kind == numberToken && o.text(i+1) == "." && o.token(i+2).kind == numberToken { // the scanner leaves 2.5 in parts
		t = o.token(i + 2)
	}
	return Span{o.source, offset, offset + len(lang.FirstLine(o.source.Text[offset:t.end()]))}
}

package eval

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/ops"
)

// groups lists every built-in. A new topic is a file with one function like these, and a line here.
func groups(table *ops.Table) [][]builtin {
	return [][]builtin{
		elementwiseBuiltins(table),
		conversionBuiltins(),
		reductionBuiltins(),
		makingBuiltins(),
		shapeBuiltins(),
		structureBuiltins(),
		interpolationBuiltins(),
		orderingBuiltins(),
		linearBuiltins(),
		fileBuiltins(),
		pictureBuiltins(),
		controlBuiltins(),
		explainBuiltins(),
	}
}

// methodKind says what v.name(...) does. Unless the built-in is elementwise, it calls name(v, ...).
type methodKind uint8

const (
	notMethod   methodKind = iota
	reads                  // gives the result
	reduces                // gives the result; v.name(..., i, n) reads only that range
	inPlace                // stores the result in v
	elementwise            // the four forms; see method.go
)

// builtin is one row of the library.
type builtin struct {
	name    string
	aliases string // other spellings, with spaces between
	// params is the parameter list as help shows it, with ", " between: "x" is required, "p = 2" has a
	// default, "axis?" may be left out, those after "*" must be given by name, "sizes..." collects the
	// remaining arguments in call.rest, and "name=..." collects unknown keywords in call.extra.
	params   string
	group    string
	help     string // one line
	example  string // a program that runs as it stands
	method   methodKind
	run      func(*call) value
	op       *ops.Op  // of an elementwise row, in place of run
	pairwise ops.Code // the operation that a call with just two arguments stands for
	converts bool     // it only changes the type of each element

	parsed *signature
}

func (b *builtin) spellings() []string { return append([]string{b.name}, strings.Fields(b.aliases)...) }

// signature is parsed on first use, to keep start-up short.
func (b *builtin) signature() *signature {
	if b.parsed == nil {
		b.parsed = parseSignature(b.name, b.params)
	}
	return b.parsed
}

// inGroup names the group of some rows.
func inGroup(group string, rows []builtin) []builtin {
	for i := range rows {
		rows[i].group = group
	}
	return rows
}

// library finds built-ins by any spelling.
type library struct {
	rows   []builtin
	byName map[string]*builtin // folded
}

func newLibrary(table *ops.Table) *library {
	l := &library{rows: slices.Concat(groups(table)...)}
	l.byName = make(map[string]*builtin, 2*len(l.rows))
	for i := range l.rows {
		for _, name := range l.rows[i].spellings() {
			l.byName[fold(name)] = &l.rows[i]
		}
	}
	return l
}

// find ignores letter case and underscores, and gives nil for an unknown name.
func (l *library) find(name string) *builtin { return l.byName[fold(name)] }

func (l *library) spellings() []string {
	var names []string
	for i := range l.rows {
		names = append(names, l.rows[i].spellings()...)
	}
	return names
}

func (in *Interpreter) callBuiltin(s *callSite, b *builtin, args []value) value {
	switch {
	case b.pairwise != ops.None && len(args) == 2 && len(s.keywords) == 0:
		return in.apply(s.site, in.graph().Table().Row(b.pairwise), args...)
	case b.op == nil:
		return b.run(in.bindBuiltin(s, b, args))
	case len(args) != len(b.op.Params) || len(s.keywords) > 0:
		args = in.bindBuiltin(s, b, args).args
	}
	return in.applyRow(s.site, b, args)
}

func (in *Interpreter) bindBuiltin(s *callSite, b *builtin, args []value) *call {
	sig := b.signature()
	c := &call{in: in, at: s, signature: sig, args: make([]value, len(sig.parameters))}
	c.rest, c.extra = sig.bind(s, args, c.args)
	return c
}

package builtin

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/std"
)

// Library finds built-ins by name.
type Library struct {
	Rows []Builtin // those that scripts see
	// The rows that the language itself relies on, for loops, for @, to know of further code, for derivatives,
	// for f-strings and for the message of an assert.
	Range, Zip, Enumerate, MatMul, Include, Import, Save, Map, Str, Assert, AllClose *Builtin

	// Compile makes the code of a function of std, when that is first needed.
	Compile func(source *lang.Source, definition lang.Statement) *value.Code

	byName  map[string]*Builtin      // of Rows, folded
	exact   map[string]*Builtin      // the private ones too
	helpers map[string]*std.Function // the private functions of std, which get their rows on first use
	sources []*lang.Source           // of the functions of std that have been parsed
}

// NewLibrary indexes the built-ins that are written in Go, and adds those of std.
func NewLibrary(rows []Builtin) *Library {
	functions := std.Functions()
	helpers := make(map[string]*std.Function, len(functions))
	for i, f := range functions {
		if isPrivate(f.Name) {
			helpers[f.Name] = &functions[i]
		}
	}
	count := len(rows) + len(functions) - len(helpers)
	l := &Library{Rows: make([]Builtin, 0, count), byName: make(map[string]*Builtin, count), exact: make(map[string]*Builtin, count), helpers: helpers}
	for i := range rows {
		l.add(&rows[i])
	}
	for i, f := range functions {
		if !isPrivate(f.Name) {
			l.add(writtenRow(&functions[i]))
		}
	}
	l.Range, l.MatMul, l.Include, l.Map = l.exact["range"], l.exact["matmul"], l.exact["include"], l.exact["map"]
	l.Zip, l.Enumerate, l.Str, l.Assert, l.AllClose = l.exact["zip"], l.exact["enumerate"], l.exact["str"], l.exact["assert"], l.exact["allclose"]
	l.Import, l.Save = l.exact["import"], l.exact["save"]
	return l
}

func (l *Library) add(b *Builtin) {
	if first := l.exact[b.Name]; first != nil {
		first.Extension = b
		return
	}
	if !b.IsPrivate() {
		l.Rows = append(l.Rows, *b)
		b = &l.Rows[len(l.Rows)-1]
		for _, name := range b.Spellings() {
			l.byName[fault.Fold(name)] = b
		}
	}
	l.exact[b.Name] = b
}

// Find is for a name in a script. It ignores letter case and underscores, and gives nil for an unknown name.
func (l *Library) Find(name string) *Builtin { return l.byName[fault.Fold(name)] }

// Named is for a name in std or in Go, which is spelled exactly, and may be a private one.
func (l *Library) Named(name string) *Builtin {
	b := l.exact[name]
	if b == nil && l.helpers[name] != nil {
		b = writtenRow(l.helpers[name])
		l.exact[name] = b
	}
	return b
}

// SparsePrefix begins the name of the function of std that takes a built-in's calls when an argument is a sparse matrix.
const SparsePrefix = "_sparse_"

// SparseForm gives that function, or nil.
func (l *Library) SparseForm(name string) *Builtin { return l.Named(SparsePrefix + name) }

// ComposedReduction is the function of std that takes a reduction's calls on a table, by several keys or in windows.
// Its first argument is the name of the reduction.
const ComposedReduction = "_composed_reduction"

// SeenFrom is Find for the code of a module, which is nil for the script.
func (l *Library) SeenFrom(m *value.Module, name string) *Builtin {
	if m.IsStd() {
		return l.Named(name)
	}
	return l.Find(name)
}

// Predefined gives what a name means in a module until a variable hides it, which may be undefined.
func (l *Library) Predefined(m *value.Module, name string, args []string, scriptDir string) value.Value {
	switch name {
	case "pi", "PI":
		return value.Number(math.Pi)
	case "e":
		return value.Number(math.E)
	case "inf", "Inf":
		return value.Number(math.Inf(1))
	case "nan", "NaN":
		return value.Number(math.NaN())
	case "True", "False":
		return value.Bool(name == "True")
	case "None":
		return value.None()
	case "args":
		return value.OfList(value.NewFileList(args).Pinned())
	case "script_dir":
		return value.Text(scriptDir)
	}
	if b := l.SeenFrom(m, name); b != nil && slices.Contains(b.Spellings(), name) {
		return value.OfFunction(&value.Function{Name: b.Name})
	}
	return value.Value{}
}

// Spellings lists every name of every built-in.
func (l *Library) Spellings() []string {
	var names []string
	for i := range l.Rows {
		names = append(names, l.Rows[i].Spellings()...)
	}
	return names
}

// SignatureOf gives the parameters of a function, which a derivative shares with what it is of.
func (l *Library) SignatureOf(fn *value.Function) *value.Signature {
	fn = fn.Root()
	switch {
	case fn.Code != nil:
		return &fn.Code.Signature
	case fn.Kernel != nil:
		return &value.Signature{Name: fn.Kernel.Entry, Variadic: true}
	}
	return l.Named(fn.Name).Signature()
}

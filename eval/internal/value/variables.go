package value

import (
	"iter"
	"slices"
)

// Variables are the values that outlast a statement.
type Variables struct {
	Globals map[string]*Value
	sorted  []string // the keys of Globals
	cells   []*Value // and their storage, which every clock() goes through
	// Modules has those that were imported, or restored with a function of theirs.
	Modules []*Module
}

// Module is the variables of a file that was imported. Once it has run, nothing changes them.
type Module struct {
	Variables
	Path    string // without links; "" if importing the file would run it again
	Text    string
	Imports []*Module
	isStd   bool
}

// NewStdModule is the home of the library's own functions. It has no variables, so no name of a script can reach them.
func NewStdModule() *Module { return &Module{isStd: true} }

// IsStd reports whether it is that one. The module may be nil.
func (m *Module) IsStd() bool { return m != nil && m.isStd }

// Table gives the variables as one.
func (m *Module) Table() *Table {
	t := &Table{}
	for _, name := range m.Names() {
		t.Add(name, m.Get(name).Settled())
	}
	return t
}

// Of gives the variables of a module, or for nil those of the script.
func (v *Variables) Of(m *Module) *Variables {
	if m != nil {
		return &m.Variables
	}
	return v
}

// Cells yields the storage of every global variable, those of the modules too.
func (v *Variables) Cells() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for _, m := range append([]*Module{nil}, v.Modules...) {
			for _, cell := range v.Of(m).Globals {
				if !yield(cell) {
					return
				}
			}
		}
	}
}

// DropUnusedModules frees those that neither an import nor a function can reach any more.
func (v *Variables) DropUnusedModules() {
	if !slices.ContainsFunc(v.Modules, func(m *Module) bool { return m.Path == "" }) {
		return
	}
	var reached Captures
	for _, m := range append([]*Module{nil}, v.Modules...) {
		for _, cell := range v.Of(m).Globals {
			if m == nil || m.Path != "" {
				reached.Visit(*cell, func(*Frame, string, *Value) {})
			}
		}
	}
	v.Modules = slices.DeleteFunc(v.Modules, func(m *Module) bool {
		unused := m.Path == "" && !slices.Contains(reached.Modules, m)
		if unused {
			m.Reset()
		}
		return unused
	})
}

// Cell gives the storage of a global variable. It never moves, since compiled code points to it.
func (v *Variables) Cell(name string) *Value {
	if v.Globals == nil {
		v.Globals = map[string]*Value{}
	}
	if v.Globals[name] == nil {
		v.Globals[name] = new(Value)
		place, _ := slices.BinarySearch(v.sorted, name)
		v.sorted, v.cells = slices.Insert(v.sorted, place, name), slices.Insert(v.cells, place, v.Globals[name])
	}
	return v.Globals[name]
}

// Get gives the value of a global variable, which may be undefined.
func (v *Variables) Get(name string) Value {
	if cell := v.Globals[name]; cell != nil {
		return *cell
	}
	return Value{}
}

// All yields the global variables in the order of their names, those without a value too.
func (v *Variables) All(yield func(name string, x *Value) bool) {
	for i, name := range v.sorted {
		if !yield(name, v.cells[i]) {
			return
		}
	}
}

// Names lists the global variables that have a value, in order.
func (v *Variables) Names() []string {
	return slices.DeleteFunc(slices.Clone(v.sorted), func(name string) bool {
		return v.Globals[name].Kind == UndefinedKind
	})
}

// Reset forgets every variable and module.
func (v *Variables) Reset() {
	for cell := range v.Cells() {
		Store(cell, Value{})
	}
	v.Modules = nil
}

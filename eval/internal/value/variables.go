package value

import "slices"

// Variables are the values that outlast a statement.
type Variables struct {
	Globals map[string]*Value
	sorted  []string // the keys of Globals, which every sync() lists
}

// Cell gives the storage of a global variable. It never moves, since compiled code points to it.
func (v *Variables) Cell(name string) *Value {
	if v.Globals == nil {
		v.Globals = map[string]*Value{}
	}
	if v.Globals[name] == nil {
		v.Globals[name] = new(Value)
		place, _ := slices.BinarySearch(v.sorted, name)
		v.sorted = slices.Insert(v.sorted, place, name)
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

// Names lists the global variables that have a value, in order.
func (v *Variables) Names() []string {
	return slices.DeleteFunc(slices.Clone(v.sorted), func(name string) bool {
		return v.Globals[name].Kind == UndefinedKind
	})
}

// Reset forgets every variable.
func (v *Variables) Reset() {
	for _, cell := range v.Globals {
		Store(cell, Value{})
	}
}

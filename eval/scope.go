package eval

import (
	"maps"
	"math"
	"slices"

	"github.com/clrepl/clrepl/lang"
)

// frame holds the variables of one call. Code at the top level runs with a nil frame.
type frame struct {
	slots  []value
	parent *frame // of the call that defined the function
	result value
	code   *functionCode
	caller site
	// escaped is set when the call returns a function, which may read the slots later.
	escaped bool
}

// scope numbers the local names of a function.
type scope struct {
	slots map[string]int
	// tentative names are never assigned, only written in place. Such a name is local if the write
	// creates it, as in out.tanh(x), and means the outer variable until then.
	tentative map[string]bool
	parent    *scope
}

// variable is a name resolved to its storage: a global, or a slot of the frame depth levels out.
type variable struct {
	name        string
	global      *value
	depth, slot int
	tentative   bool
	outer       *variable // what this one hides
	visible     *scope    // for spelling hints
}

func (v *variable) cell(f *frame) *value {
	if v.global != nil {
		return v.global
	}
	for range v.depth {
		f = f.parent
	}
	return &f.slots[v.slot]
}

// lookup gives the variable's value, which may be undefined.
func (v *variable) lookup(f *frame) value {
	for v.tentative && v.cell(f).kind == undefinedKind {
		v = v.outer
	}
	return *v.cell(f)
}

func (in *Interpreter) global(name string) *value {
	if in.globals[name] == nil {
		in.globals[name] = new(value)
	}
	return in.globals[name]
}

// variableNames lists the global variables that have a value, in order.
func (in *Interpreter) variableNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(in.globals)), func(name string) bool {
		return in.globals[name].kind == undefinedKind
	})
}

func (c *compiler) variable(name string) *variable { return c.resolve(name, c.scope, 0) }

func (c *compiler) resolve(name string, s *scope, depth int) *variable {
	if s == nil {
		return &variable{name: name, global: c.in.global(name), visible: c.scope}
	}
	outer := c.resolve(name, s.parent, depth+1)
	slot, local := s.slots[name]
	if !local {
		return outer
	}
	return &variable{name: name, depth: depth, slot: slot, tentative: s.tentative[name], outer: outer, visible: c.scope}
}

// declare gives a slot to each name that the statements under n write.
func (c *compiler) declare(n *lang.Node) {
	if n == nil {
		return
	}
	switch n.Kind {
	case lang.Function:
		c.scope.add(n.Text, false)
		return
	case lang.For:
		c.scope.add(n.Text, false)
	case lang.Assign:
		for _, target := range n.Kids[0].Kids {
			c.scope.add(rootName(target), target.Kind != lang.Name)
		}
	case lang.Method:
		if name := rootName(n.Kids[0]); name != "" && c.methodWrites(n) {
			c.scope.add(name, true)
		}
	}
	for _, kid := range n.Kids {
		c.declare(kid)
	}
}

func (s *scope) add(name string, tentative bool) {
	if _, known := s.slots[name]; !known {
		s.slots[name] = len(s.slots)
		s.tentative[name] = true
	}
	s.tentative[name] = s.tentative[name] && tentative
}

// name compiles a read of a variable.
func (c *compiler) name(n *lang.Node) expression {
	in, at, v := c.in, c.site(n), c.variable(n.Text)
	if v.global == nil {
		return func(f *frame) value {
			if x := v.cell(f); x.kind != undefinedKind {
				return *x
			}
			return in.read(at, v, f)
		}
	}
	cell, predefined := v.global, in.predefined(n.Text)
	return func(f *frame) value {
		if cell.kind != undefinedKind {
			return *cell
		}
		if predefined.kind != undefinedKind {
			return predefined
		}
		return in.read(at, v, f)
	}
}

// read gives the value of a variable, or explains why it has none.
func (in *Interpreter) read(at site, v *variable, f *frame) value {
	x := v.lookup(f)
	if x.kind == undefinedKind && (v.global != nil || v.tentative) {
		x = in.predefined(v.name)
	}
	if x.kind != undefinedKind {
		return x
	}
	if v.global == nil && !v.tentative {
		at.fail("%s has no value yet; it is local, because the function assigns it, so pass in the outer value and return the new one", v.name)
	}
	at.fail("%s is not defined%s", v.name, suggest(v.name, in.knownNames(v.visible)))
	return x
}

func (in *Interpreter) knownNames(s *scope) []string {
	names := append(in.variableNames(), "pi", "inf", "nan", "true", "false")
	for ; s != nil; s = s.parent {
		names = append(slices.Sorted(maps.Keys(s.slots)), names...)
	}
	return append(names, in.library.spellings()...)
}

// predefined gives what a name means until a variable hides it, which may be undefined.
func (in *Interpreter) predefined(name string) value {
	switch name {
	case "pi", "PI":
		return number(math.Pi)
	case "e":
		return number(math.E)
	case "inf", "Inf":
		return number(math.Inf(1))
	case "nan", "NaN":
		return number(math.NaN())
	case "script_dir":
		return text(in.scriptDir)
	}
	if b := in.library.find(name); b != nil && slices.Contains(b.spellings(), name) {
		return functionValue(&function{builtin: b})
	}
	return value{}
}

package eval

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/hint"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// variable is a name bound to its storage: a global, or the slot of a frame.
type variable struct {
	resolve.Binding
	name    string
	global  *value.Value
	outer   *variable         // what this one hides
	visible *resolve.Function // for spelling hints
	module  *value.Module     // for those too
	member  string            // the last name of a chain such as np.linalg.solve that starts here, for a hint too
}

func (v *variable) cell(f *value.Frame) *value.Value {
	if v.global != nil {
		return v.global
	}
	for range v.Depth {
		f = f.Parent
	}
	return &f.Slots[v.Slot]
}

// lookup gives the variable's value, which may be undefined.
func (v *variable) lookup(f *value.Frame) value.Value { return *v.holder(f) }

// holder is the cell that lookup reads.
func (v *variable) holder(f *value.Frame) *value.Value {
	for v.Tentative && v.cell(f).Kind == value.UndefinedKind {
		v = v.outer
	}
	return v.cell(f)
}

func (c *compiler) variable(name string) *variable {
	v := &variable{name: name, global: c.in.vars.Of(c.module).Cell(name), visible: c.scope, module: c.module}
	for _, binding := range slices.Backward(c.scope.Bind(name)) {
		v = &variable{Binding: binding, name: name, outer: v, visible: c.scope, module: c.module}
	}
	return v
}

// noteMember is called for a Field or a Method before its receiver is compiled.
func (c *compiler) noteMember(n *lang.Node) {
	c.members[n.Kids[0]] = cmp.Or(c.members[n], n.Text)
}

// named gives the variable of a Name node.
func (c *compiler) named(n *lang.Node) *variable {
	v := c.variable(n.Text)
	v.member = c.members[n]
	return v
}

// name compiles a read of a variable. Unless it settles, the value may be deferred.
func (c *compiler) name(n *lang.Node, settles bool) expression {
	in, at, v := c.in, c.site(n), c.named(n)
	asItIs := func(x *value.Value) bool {
		return x.Kind != value.UndefinedKind && (x.Kind != value.DeferredKind || !settles)
	}
	switch slot := v.Slot; {
	case v.global != nil:
	case v.Depth == 0:
		return func(f *value.Frame) value.Value {
			if x := &f.Slots[slot]; asItIs(x) {
				return *x
			}
			return in.read(at, v, f)
		}
	default:
		return func(f *value.Frame) value.Value {
			if x := v.cell(f); asItIs(x) {
				return *x
			}
			return in.read(at, v, f)
		}
	}
	cell, predefined := v.global, in.predefined(c.module, n.Text)
	return func(f *value.Frame) value.Value {
		if asItIs(cell) {
			return *cell
		}
		if cell.Kind == value.UndefinedKind && predefined.Kind != value.UndefinedKind {
			return predefined
		}
		return in.read(at, v, f)
	}
}

// read gives the value of a variable, or explains why it has none.
func (in *Interpreter) read(at fault.Site, v *variable, f *value.Frame) value.Value {
	x := v.lookup(f)
	if x.Kind == value.UndefinedKind && (v.global != nil || v.Tentative) {
		x = in.predefined(v.module, v.name)
	}
	if x.Kind != value.UndefinedKind {
		return x.Settled()
	}
	if v.global == nil && !v.Tentative {
		at.Fail("%s", hint.NoValueYet(v.name))
	}
	in.failUndefined(at, v)
	return x
}

func (in *Interpreter) failUndefined(at fault.Site, v *variable) {
	at.Fail("%s", in.hints(v.module).NotDefined(at, v.name, v.member, v.visible))
}

// hints words the errors in the code of a module.
func (in *Interpreter) hints(m *value.Module) hint.Scope {
	return hint.Over(in.context.Library, in.vars.Of(m))
}

// predefined gives what a name means until a variable hides it, which may be undefined.
func (in *Interpreter) predefined(m *value.Module, name string) value.Value {
	return in.context.Library.Predefined(m, name, in.options.Args, in.scriptDir)
}

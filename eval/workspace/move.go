package workspace

import (
	"context"
	"fmt"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Move carries all variables to a device, where work then goes on. The caller owns both devices.
// It makes every copy before it changes any variable.
func (w Workspace) Move(ctx context.Context, to *graph.Device) error {
	from := w.Context.Device
	if t, chosen := ir.ParseType(w.DType); chosen {
		if err := to.SetDefaultFloat(t); err != nil {
			return err
		}
	}
	to.SetContext(ctx)
	defer to.SetContext(context.Background())
	defer to.ReleaseSince(to.Checkpoint())
	m := &mover{to: to, copies: map[*graph.Array]*graph.Array{}}
	globals, captured := map[*value.Value]value.Value{}, map[*value.Value]value.Value{}
	err := w.Runner.Guard(ctx, func() {
		var captures value.Captures
		for _, module := range append([]*value.Module{nil}, w.Vars.Modules...) {
			vars := w.Vars.Of(module)
			for _, name := range vars.Names() {
				globals[vars.Cell(name)] = m.move(name, vars.Get(name))
				captures.Visit(vars.Get(name), func(f *value.Frame, name string, cell *value.Value) {
					captured[cell] = m.move(name+" in "+f.Code.Name, *cell)
				})
			}
		}
	})
	if err != nil {
		return err
	}
	for cell := range globals {
		value.Store(cell, value.Value{})
	}
	for cell, x := range captured {
		*cell = x
	}
	var captures value.Captures
	for cell, x := range globals {
		globals[cell] = captures.SealRebuilt(x)
	}
	for cell, x := range globals {
		value.Store(cell, x)
	}
	to.AdoptSeed(from)
	w.Context.Device = to
	w.Context.ExplainDevice()
	return nil
}

// mover copies values to a device. Names that share an array still do afterwards.
type mover struct {
	to     *graph.Device
	copies map[*graph.Array]*graph.Array
}

// move leaves functions unsealed, as what they own is on the old device.
func (m *mover) move(name string, x value.Value) value.Value {
	switch x.Kind {
	case value.ArrayKind:
		return value.OfArray(m.moveArray(name, x.Array()))
	case value.FunctionKind:
		return value.OfFunction(x.Function().Unsealed())
	}
	return x.MapParts(func(part string, x value.Value) value.Value { return m.move(name+"."+part, x) })
}

func (m *mover) moveArray(name string, a *graph.Array) *graph.Array {
	var nowhere fault.Site
	if info := m.to.Info(); a.Type().IsDouble() && !info.Doubles {
		nowhere.Fail("%s is %s, and %s has no double precision; convert it with f32 or c64, or :clear it", name, a.Type(), info.Name)
	}
	if m.copies[a] == nil {
		moved, err := m.to.Adopt(a)
		if err != nil {
			nowhere.Check(fmt.Errorf("%s: %w", name, err))
		}
		m.copies[a] = moved
	}
	return m.copies[a]
}

package workspace

import (
	"context"
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/graph"
	"github.com/clrepl/clrepl/internal/ir"
)

// Move makes every copy before it changes any variable.
func (s Session) Move(ctx context.Context, to *gpu.Device) error {
	from := s.Context.Graph()
	if t, chosen := ir.ParseType(s.DType); chosen {
		if err := to.SetDefaultFloat(t); err != nil {
			return err
		}
	}
	to.SetContext(ctx)
	defer to.SetContext(context.Background())
	g := (*graph.Graph)(to)
	defer g.ReleaseSince(g.Checkpoint())
	m := &mover{to: g, copies: map[*graph.Node]*graph.Node{}}
	moved := map[*value.Value]value.Value{}
	err := s.Runner.Guard(ctx, func() {
		for _, name := range s.Vars.Names() {
			moved[s.Vars.Cell(name)] = m.move(name, s.Vars.Get(name))
		}
		for _, f := range s.Vars.Captured {
			for slot, name := range slices.Collect(f.Code.Scope.Locals.All()) {
				moved[&f.Slots[slot]] = m.move(name+" in "+f.Code.Name, f.Slots[slot])
			}
		}
	})
	if err != nil {
		return err
	}
	for cell, x := range moved {
		value.Store(cell, x)
	}
	g.AdoptSeed(from)
	s.Context.Device = to
	return nil
}

// mover copies values to a device. Names that share an array still do afterwards.
type mover struct {
	to     *graph.Graph
	copies map[*graph.Node]*graph.Node
}

func (m *mover) move(name string, x value.Value) value.Value {
	switch x.Kind {
	case value.ArrayKind:
		return value.OfNode(m.moveArray(name, x.Node()))
	case value.TableKind:
		moved := &value.Table{}
		for i, column := range x.Table().Names {
			moved.Add(column, m.move(name+"."+column, x.Table().Values[i]))
		}
		return value.OfTable(moved)
	}
	return x
}

func (m *mover) moveArray(name string, a *graph.Node) *graph.Node {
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

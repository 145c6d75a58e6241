package eval

import (
	"context"
	"fmt"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/graph"
	"github.com/clrepl/clrepl/internal/ir"
)

// Move makes every copy before it changes any variable.
func (s session) Move(ctx context.Context, to *gpu.Device) error {
	in, from := s.in, s.in.graph()
	if t, chosen := ir.ParseType(in.options.DType); chosen {
		if err := to.SetDefaultFloat(t); err != nil {
			return err
		}
	}
	to.SetContext(ctx)
	defer to.SetContext(context.Background())
	g := (*graph.Graph)(to)
	defer g.ReleaseSince(g.Checkpoint())
	m := &mover{to: g, copies: map[*graph.Node]*graph.Node{}}
	moved := map[*value]value{}
	err := in.guard(ctx, func() {
		for _, name := range in.variableNames() {
			moved[in.globals[name]] = m.move(name, *in.globals[name])
		}
		for _, f := range in.captured {
			for name, slot := range f.code.origin.scope.slots {
				moved[&f.slots[slot]] = m.move(name+" in "+f.code.name, f.slots[slot])
			}
		}
	})
	if err != nil {
		return err
	}
	for cell, x := range moved {
		store(cell, x)
	}
	g.AdoptSeed(from)
	in.dev, in.options.OpenDevice = to, to
	return nil
}

// mover copies values to a device. Names that share an array still do afterwards.
type mover struct {
	to     *graph.Graph
	copies map[*graph.Node]*graph.Node
}

func (m *mover) move(name string, x value) value {
	switch x.kind {
	case arrayKind:
		return nodeValue(m.moveArray(name, x.node()))
	case tableKind:
		moved := &table{}
		for i, column := range x.table().names {
			moved.add(column, m.move(name+"."+column, x.table().values[i]))
		}
		return tableValue(moved)
	}
	return x
}

func (m *mover) moveArray(name string, a *graph.Node) *graph.Node {
	var nowhere site
	if info := m.to.Info(); a.Type().IsDouble() && !info.Doubles {
		nowhere.fail("%s is %s, and %s has no double precision; convert it with f32 or c64, or :clear it", name, a.Type(), info.Name)
	}
	if m.copies[a] == nil {
		moved, err := m.to.Adopt(a)
		if err != nil {
			nowhere.check(fmt.Errorf("%s: %w", name, err))
		}
		m.copies[a] = moved
	}
	return m.copies[a]
}

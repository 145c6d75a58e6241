package eval

import (
	"context"
	"fmt"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/ir"
)

// Move makes every copy before it changes any variable.
func (s session) Move(ctx context.Context, to *gpu.Device) error {
	in, from := s.in, s.in.dev
	if t, chosen := ir.ParseType(in.options.DType); chosen {
		if err := to.SetDefaultFloat(t); err != nil {
			return err
		}
	}
	to.SetContext(ctx)
	defer to.SetContext(context.Background())
	defer to.Sweep(to.Mark())
	m := &mover{to: to, copies: map[*gpu.Array]*gpu.Array{}}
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
	to.AdoptSeed(from)
	in.dev, in.options.OpenDevice = to, to
	return nil
}

// mover copies values to a device. Names that share an array still do afterwards.
type mover struct {
	to     *gpu.Device
	copies map[*gpu.Array]*gpu.Array
}

func (m *mover) move(name string, x value) value {
	switch x.kind {
	case arrayKind:
		return arrayValue(m.moveArray(name, x.array()))
	case tableKind:
		moved := &table{}
		for i, column := range x.table().names {
			moved.add(column, m.move(name+"."+column, x.table().values[i]))
		}
		return tableValue(moved)
	}
	return x
}

func (m *mover) moveArray(name string, a *gpu.Array) *gpu.Array {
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

package gpu

import (
	"slices"

	"github.com/clrepl/clrepl/internal/ir"
)

// scatter writes values at row-major positions of a dense target, and skips negative positions.
// The positions are I64, in range and all different; the values have their shape and the target's
// type. Neither reads the target.
func (d *Device) scatter(target, positions, values *Array, inPlace bool) error {
	if positions.size() == 0 || target.size() == 0 {
		return nil
	}
	if d.walk.start(positions, values); !d.walk.weight().allows(positions.rank, 1) {
		if err := d.compute(positions, values); err != nil {
			return err
		}
	}
	f := &d.fuser
	f.begin(positions.shape, d.walk.start(positions, values))
	f.program.Sink, f.program.At = ir.Scatter, positions.visit.instr
	f.output(values, f.lookup(target.storage.buffer, target.offset))
	f.collapseAll()
	return d.run(inPlace)
}

// setAt is a partial write, on the terms of Set, at positions that are as scatter wants them.
func (d *Device) setAt(a, positions *Array, value Value, since Mark) (*Array, error) {
	src, err := d.assignable(value, a.typ, positions.shape)
	if err != nil || positions.size() == 0 {
		return a, err
	}
	defer d.Sweep(since)
	positions.refs++
	d.sweepExcept(since, src)
	d.Hold(positions).refs--
	if err := d.prepareWrite(a, positions, src); err != nil {
		return nil, err
	}
	// Stored, a source no longer reads a, unless it is a view of it, which claim moves or refuses.
	for _, source := range []*Array{positions, src} {
		if d.reads(source, a.storage) {
			if err := d.compute(source); err != nil {
				return nil, err
			}
		}
	}
	exclusive := a.contiguous()
	if exclusive {
		if exclusive, err = d.claim(a, &a.layout); err != nil {
			return nil, err
		}
	}
	if exclusive {
		return a, d.scatter(a, positions, src, true)
	}
	result, err := d.copied(a)
	if err == nil {
		err = d.scatter(result, positions, src, false)
	}
	return replace(a, result, err)
}

func (d *Device) reads(a *Array, s *storage) bool {
	return slices.ContainsFunc(d.walk.start(a), func(node *Array) bool {
		return node.storage == s || (node.table != nil && node.table.storage == s)
	})
}

// withoutRepeats replaces each position that comes again later with -1, which scatter skips. It
// reports whether there may have been any. Its cost depends only on the number of positions.
func (c *calc) withoutRepeats(positions Value) (Value, bool) {
	if c.err != nil || positions.Array.size() < 2 {
		return positions, false
	}
	d, n := c.dev, positions.Array.size()
	flat := c.reshape(c.stored(positions), shapeOf(n))
	next := c.op("add", Of(d.indices(shapeOf(n))), Real(1))
	atEnd := c.op("equal", next, integer(n))
	belowNext := func(v Value) Value {
		return c.op("or", atEnd, c.op("less", v, c.gather(v, c.op("minimum", next, integer(n-1)))))
	}
	if c.holds(belowNext(flat)) {
		return positions, false
	}
	// A stable sort brings equal positions together, with the last one last.
	order := c.step(func() (*Array, error) { return flat.Array.Argsort(0) })
	sorted := c.stored(c.gather(flat, order))
	survivors := c.op("where", belowNext(sorted), sorted, Real(-1))
	return c.step(func() (*Array, error) {
		result, err := d.empty(ir.I64, positions.Array.shape)
		if err != nil {
			return nil, err
		}
		return result, d.scatter(result, order.Array, survivors.Array, false)
	}), true
}

package gpu

import "github.com/clrepl/clrepl/internal/ir"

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
	// Stored, the sources no longer read a, unless they are views of it, which claim moves or refuses.
	if err := d.compute(positions, src); err != nil {
		return nil, err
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

package graph

import "github.com/clrepl/clrepl/kernels/ir"

// scatter writes values at row-major positions of a dense target, and skips negative positions.
// The positions are I64, in range and all different; the values have their shape and the target's
// type. Neither reads the target.
func (dev *Device) scatter(target, positions, values *Array, inPlace bool) error {
	if positions.size() == 0 || target.size() == 0 {
		return nil
	}
	if !dev.fuses(dev.walk(positions, values).weight(), positions.layout.Rank, 1) {
		if err := dev.Compute(positions, values); err != nil {
			return err
		}
	}
	f := &dev.fuser
	f.begin(positions.layout.Shape, dev.walk(positions, values))
	f.program.Sink, f.program.At = ir.Scatter, f.instrOf(positions)
	f.output(values, f.lookup(target.storage.buffer, target.layout.Offset))
	f.collapseAll()
	return dev.run(inPlace)
}

// SetAt is a partial write, on the terms of Set, at positions that are as scatter wants them.
func (dev *Device) SetAt(a, positions *Array, value Value, since Checkpoint) (*Array, error) {
	src, err := dev.assignable(value, a.typ, positions.layout.Shape)
	if err != nil || positions.size() == 0 {
		return a, err
	}
	defer dev.ReleaseSince(since)
	positions.refs++
	dev.ReleaseExcept(since, src)
	dev.Hold(positions).refs--
	if err := dev.prepareWrite(a, positions, src); err != nil {
		return nil, err
	}
	// A source that reads a is computed before a changes. One that is a plain view of a is left to claim.
	for _, source := range []*Array{positions, src} {
		if dev.reads(source, a.storage) {
			if err := dev.Compute(source); err != nil {
				return nil, err
			}
		}
	}
	exclusive := a.layout.Contiguous()
	if exclusive {
		exclusive, err = dev.claim(a, &a.layout, positions)
		if err != nil {
			return nil, err
		}
	}
	if exclusive {
		return a, dev.scatter(a, positions, src, true)
	}
	result, err := dev.Copy(a)
	if err == nil {
		err = dev.scatter(result, positions, src, false)
	}
	return Replace(a, result, err)
}

func (dev *Device) reads(a *Array, s *storage) bool {
	for node := range dev.walk(a).nodes {
		if node.storage == s || (node.table != nil && node.table.storage == s) {
			return true
		}
	}
	return false
}

// ScatterInto is scatter for a new array that nothing reads yet.
func (dev *Device) ScatterInto(target, positions, values *Array) error {
	return dev.scatter(target, positions, values, false)
}

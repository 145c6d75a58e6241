package gpu

import "github.com/clrepl/clrepl/internal/ir"

// traffic is the bytes that a program reads and writes.
type traffic struct {
	fused   int64
	unfused int64 // with a kernel and an array for each operation
	steps   int   // how many kernels that would be
}

// valueBytes gives the size of each instruction's value as an array of its own. An axis along
// which it only repeats does not count, and a constant takes nothing.
func valueBytes(p *ir.Program, l *ir.Launch) []int64 {
	varies, sizes := make([][ir.MaxRank]bool, len(p.Instrs)), make([]int64, len(p.Instrs))
	for i := range p.Instrs {
		in := &p.Instrs[i]
		if in.Kind == ir.Constant {
			continue
		}
		sizes[i] = int64(in.Type.Size())
		for axis := range p.Rank {
			varies[i][axis] = in.Arity == 0 && l.Views[in.View].Strides[axis] != 0
			for _, arg := range in.Operands() {
				varies[i][axis] = varies[i][axis] || varies[arg][axis]
			}
			if varies[i][axis] {
				sizes[i] *= l.Dims[axis]
			}
		}
	}
	return sizes
}

func measureTraffic(p *ir.Program, l *ir.Launch) traffic {
	var t traffic
	sizes := valueBytes(p, l)
	for i := range p.Instrs {
		in := &p.Instrs[i]
		if in.Kind == ir.Load || in.Kind == ir.Gather {
			t.fused += sizes[i]
		}
		if in.Kind == ir.Load || in.Kind == ir.Constant {
			continue
		}
		t.steps++
		t.unfused += sizes[i]
		for _, arg := range in.Operands() {
			t.unfused += sizes[arg]
		}
	}
	kept, _ := p.Extent(l)
	for i, out := range p.Outputs {
		written := kept * int64(p.OutputType(i).Size())
		if t.fused += written; p.Reduces() {
			t.steps++
			t.unfused += sizes[out.Value] + written
		}
	}
	t.unfused = max(t.unfused, t.fused)
	return t
}

// meteredKernel adds up the traffic of the launches that pass through it.
type meteredKernel struct {
	ir.Kernel
	fuser           *fuser
	bytes, launches *int64
}

func (k meteredKernel) Run(l *ir.Launch) error {
	*k.bytes += measureTraffic(&k.fuser.program, l).fused
	*k.launches++
	return k.Kernel.Run(l)
}

// Traffic runs work, and gives the bytes that its launches read and wrote. It gives 0 unless all
// of them were of fused kernels that had run before, as it cannot see into the others.
func (d *Device) Traffic(work func()) int64 {
	var bytes, launches int64
	for key, kernel := range d.kernels {
		d.kernels[key] = meteredKernel{kernel, &d.fuser, &bytes, &launches}
	}
	defer func() {
		for key, kernel := range d.kernels {
			if metered, ok := kernel.(meteredKernel); ok {
				d.kernels[key] = metered.Kernel
			}
		}
	}()
	before := d.stats.Launches
	if work(); d.stats.Launches-before != launches {
		return 0
	}
	return bytes
}

package graph

import "github.com/clrepl/clrepl/kernels/ir"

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
		t.fused += written
		if p.Reduces() {
			t.steps++
			t.unfused += sizes[out.Value] + written
		}
	}
	t.unfused = max(t.unfused, t.fused)
	return t
}

// trafficMeter adds up the traffic of launches. A nil one measures nothing.
type trafficMeter struct {
	bytes   int64
	unknown bool
}

func (m *trafficMeter) add(p *ir.Program, l *ir.Launch) {
	if m != nil {
		m.bytes += measureTraffic(p, l).fused
	}
}

func (m *trafficMeter) addUnknown() {
	if m != nil {
		m.unknown = true
	}
}

// Traffic runs work, and gives the bytes that its launches read and wrote. It gives 0 if one was
// a hand-written algorithm, whose traffic is not known.
func (dev *Device) Traffic(work func()) int64 {
	meter := &trafficMeter{}
	defer func(outer *trafficMeter) { dev.meter = outer }(dev.meter)
	dev.meter = meter
	work()
	if meter.unknown {
		return 0
	}
	return meter.bytes
}

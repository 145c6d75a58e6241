package opencl

import (
	"github.com/clrepl/clrepl/gpu/opencl/cl"
	"github.com/clrepl/clrepl/kernels/clgen"
	"github.com/clrepl/clrepl/kernels/ir"
)

// What one element costs a pass, in elementwise operations.
const scanWork, histogramWork, radixWork, networkWork = 8, 32, 32, 256

// tiledProgram is a scan, a sort or a histogram that is built to fit the device.
type tiledProgram struct {
	clgen.Tiled
	engine  *Engine
	entries map[string]*cl.Kernel
	stop    <-chan struct{}
}

// tiledKey finds a program without writing its source again, which takes longer than a launch.
type tiledKey struct {
	name     string
	typ      ir.Type
	combiner ir.Combiner
	ofTotals bool
}

// buildTiled halves the group until local memory and every kernel allow it.
func (e *Engine) buildTiled(w ir.Workspace, key tiledKey, instantiate func(group int64) clgen.Tiled) (*tiledProgram, error) {
	stop := w.Stop()
	if p := e.tiled[key]; p != nil {
		p.stop = stop
		return p, nil
	}
	for group := int64(e.target.Group); ; group /= 2 {
		p := &tiledProgram{Tiled: instantiate(group), engine: e, entries: map[string]*cl.Kernel{}, stop: stop}
		if p.LocalBytes > e.localMemory && group > 1 {
			continue
		}
		built, fits := e.builder.start(p.Source), true
		for _, name := range p.Kernels {
			kernel, err := built.kernel(name, stop)
			if e.expectLessLocalMemory(err) {
				return e.buildTiled(w, key, instantiate)
			}
			if err != nil {
				return nil, err
			}
			p.entries[name], fits = kernel, fits && kernel.MaxGroup >= p.Group
		}
		if fits {
			e.tiled[key] = p
			return p, nil
		}
	}
}

func (p *tiledProgram) launch(name string, groups, local, groupWork int64, args ...int64) error {
	return p.engine.enqueue(call{p.entries[name], groups, local, groupWork, args}, p.stop)
}

// launchItems queues at least count work-items, in full groups.
func (p *tiledProgram) launchItems(name string, count, itemWork int64, args ...int64) error {
	return p.launch(name, ir.CeilDiv(count, p.Group), p.Group, p.Group*itemWork, args...)
}

// Accumulate implements ir.Ordering.
func (e *Engine) Accumulate(w ir.Workspace, a ir.Accumulation) error {
	p, err := e.buildTiled(w, tiledKey{name: "accumulate", typ: a.Type, combiner: a.Combiner}, func(group int64) clgen.Tiled {
		return clgen.TiledAccumulation(a.Type, a.Combiner, group, e.localMemory)
	})
	if err != nil {
		return err
	}
	scratch, err := w.Scratch(a.Bins * p.TotalSize)
	if err != nil {
		return err
	}
	state, passes := bufferArgument(scratch), []string{"find_tops", "accumulate"}
	if a.Type == ir.I64 && a.Combiner == ir.Adding {
		passes = passes[1:] // integers need no scale
	}
	if err := p.launchItems("clear", a.Bins, 1, state, a.Bins); err != nil {
		return err
	}
	for _, pass := range passes {
		if err := p.launch(pass, ir.CeilDiv(a.Size, p.Tile), p.Group, p.Tile*histogramWork,
			state, bufferArgument(a.Src), bufferArgument(a.Numbers), a.Size, p.Tile, a.Bins); err != nil {
			return err
		}
	}
	return p.launchItems("finish", a.Bins, histogramWork, bufferArgument(a.Dst), state, a.Bins)
}

// Histogram implements ir.Ordering.
func (e *Engine) Histogram(w ir.Workspace, h ir.Histogram) error {
	p, err := e.buildTiled(w, tiledKey{name: "histogram", typ: h.Type}, func(group int64) clgen.Tiled { return clgen.TiledHistogram(h.Type, group) })
	if err != nil {
		return err
	}
	if h.Locates {
		return p.launchItems("locate", h.Size, histogramWork, bufferArgument(h.Counts), bufferArgument(h.Src), bufferArgument(h.Edges), h.Size, h.Bins)
	}
	if h.Edges == nil {
		h.Edges = h.Src // not read
	}
	return p.launch("count_in_bins", ir.CeilDiv(h.Size, p.Tile), p.Group, p.Tile*histogramWork,
		bufferArgument(h.Counts), bufferArgument(h.Src), bufferArgument(h.Edges), h.Size, p.Tile, h.Bins)
}

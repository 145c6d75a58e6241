package compiled

import (
	"strconv"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Mapping is an fn statement as map applies it.
type Mapping struct {
	world    *World
	function lower.Loop
	kernels  map[mapKind]*Kernel
}

type mapKind struct {
	arguments        int
	isDifferentiated bool
}

func (m *Mapping) kernel(arguments int) *Kernel {
	kind := mapKind{arguments, m.world.Tracer.Active()}
	if m.kernels == nil {
		m.kernels = map[mapKind]*Kernel{}
	}
	if m.kernels[kind] == nil {
		function := m.function
		if kind.isDifferentiated {
			function = function.Differentiated()
		}
		m.kernels[kind] = NewKernel(m.world, function)
	}
	return m.kernels[kind]
}

// NewMapping prepares one.
func NewMapping(world *World, function lower.Loop) *Mapping {
	function.Maps = true
	return &Mapping{world: world, function: function}
}

// fewElements take the processor about as long as a launch and a wait.
const fewElements = 1 << 14

// repaysFusing reports false where a driver would take seconds over a function of std, for no gain. Fused, all the branches of a
// special function are hundreds of nodes, and their derivatives thousands. As a nest it can stay on the processor, or is one kernel.
func (m *Mapping) repaysFusing(shape graph.Shape) bool {
	return !m.function.Module.IsStd() || m.world.Device().IsHost() || (shape.Size() > fewElements && !m.world.Tracer.Active())
}

// Apply gives an array for each result of the function. The arguments are numbers, and arrays that broadcast to the shape.
func (m *Mapping) Apply(fn *value.Function, args []value.Value, shape graph.Shape, steps value.Steps) (results []value.Value, err error) {
	dev, k, table := m.world.Device(), m.kernel(len(args)), &value.Table{}
	for i, x := range append([]value.Value{value.OfFunction(fn)}, args...) {
		table.Add(strconv.Itoa(i), x)
	}
	e := &lower.Entry{Sequence: lower.Sequence{Ramp: builtin.Ramp{Count: int(shape.Size())}, Array: value.OfTable(table)}}
	_, binding := k.bind(e, lower.Plain)
	switch {
	case m.repaysFusing(shape) && canFuse(dev, binding, args):
		return fuse(dev, binding, args, shape, steps)
	case dev.Rehearses():
		return nil, dev.Planned(k.Explain(e))
	case e.Count == 0:
		for _, buffer := range binding.Mapped {
			results = append(results, value.OfArray(dev.Constant(binding.Nest.Buffers[buffer].Type, shape, ir.Scalar{})))
		}
	default:
		if survey := dev.Surveying(); survey != nil {
			defer survey.Unfused(k.Explain(e))()
		}
		r, err := k.run(e)
		if err != nil {
			return nil, err
		}
		for _, buffer := range r.Mapped {
			results = append(results, r.View(buffer, graph.DenseLayout(shape)))
		}
	}
	return results, nil
}

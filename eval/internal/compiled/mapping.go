package compiled

import (
	"fmt"
	"strconv"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

// Mapping is an fn statement as map applies it.
type Mapping struct {
	world    *World
	function lower.Loop
	kernels  map[int]*Kernel // by the number of arguments
}

// NewMapping prepares one.
func NewMapping(world *World, function lower.Loop) *Mapping {
	function.Maps = true
	return &Mapping{world: world, function: function}
}

// Apply gives an array for each result of the function. The arguments are numbers, and arrays that broadcast to the shape.
func (m *Mapping) Apply(fn *value.Function, args []value.Value, shape graph.Shape, steps value.Steps) (results []value.Value, err error) {
	if m.kernels == nil {
		m.kernels = map[int]*Kernel{}
	}
	if m.kernels[len(args)] == nil {
		m.kernels[len(args)] = NewKernel(m.world, m.function)
	}
	dev, k, table := m.world.Device(), m.kernels[len(args)], &value.Table{}
	for i, x := range append([]value.Value{value.OfFunction(fn)}, args...) {
		table.Add(strconv.Itoa(i), x.Primal())
	}
	e := &lower.Entry{Sequence: lower.Sequence{Ramp: builtin.Ramp{Count: int(shape.Size())}, Array: value.OfTable(table)}}
	_, binding := k.bind(e, lower.Plain)
	fusible, guarded, traced := canFuse(dev, binding), nest.Has(binding.Nest.Root.Body, nest.Guard, nest.Below), value.OfTuple(args).HoldsTraced()
	if fusible && guarded && traced && e.Count > 0 && !dev.Rehearses() { // only lazy arrays have derivatives, and only a kernel has guards
		if _, err := k.complete(e); err != nil {
			return nil, err
		}
		_, binding = k.bind(e, lower.Plain)
		fusible = canFuse(dev, binding)
	}
	switch {
	case traced && binding.ChangesDerivative:
		return nil, fmt.Errorf("there is no derivative through map of %s, which calls stop_gradient or with_grad; call that outside the map", fn.Name)
	case fusible && (traced || !guarded):
		return fuse(dev, binding, args, shape, steps)
	case traced:
		return nil, fmt.Errorf("there is no derivative through map of %s, which loops, draws random numbers or indexes an array", fn.Name)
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
		r, err := k.complete(e)
		if err != nil {
			return nil, err
		}
		for _, buffer := range r.Mapped {
			results = append(results, value.OfArray(dev.Relaid(r.Arrays[buffer], graph.DenseLayout(shape))))
		}
	}
	return results, nil
}

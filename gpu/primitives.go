package gpu

import (
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file gives the composites what they need of package graph, in this package's types.
// The graph's functions of the same names have the documentation.

func (d *Device) graph() *graph.Device { return (*graph.Device)(d) }
func (d *Device) engine() ir.Engine    { return d.graph().Engine() }
func (d *Device) table() *ops.Table    { return d.graph().Table() }

func (a *Array) node() *graph.Array   { return (*graph.Array)(a) }
func (a *Array) device() *Device      { return (*Device)(a.node().Device()) }
func (a *Array) layout() graph.Layout { return *a.node().Layout() }
func (a *Array) shape() graph.Shape   { return a.node().Layout().Shape }
func (a *Array) dims() []int64        { return a.node().Layout().Dims[:a.Rank()] }
func (a *Array) size() int64          { return ir.Product(a.dims()) }
func (a *Array) buffer() *ir.Buffer   { return a.node().Buffer() }

func (v Value) inGraph() graph.Value {
	return graph.Value{Array: v.Array.node(), Number: graph.Number(v.Number)}
}
func (v Value) operand() ops.Operand { return v.inGraph().Operand() }

func arrayResult(a *graph.Array, err error) (*Array, error) { return (*Array)(a), err }

func valueResult(v graph.Value, err error) (Value, error) {
	return Value{(*Array)(v.Array), Number(v.Number)}, err
}

func rangesInGraph(ranges []Range) []graph.Range {
	converted := make([]graph.Range, len(ranges))
	for i, r := range ranges {
		converted[i] = graph.Range(r)
	}
	return converted
}

func nodesOf(arrays []*Array) []*graph.Array {
	nodes := make([]*graph.Array, len(arrays))
	for i, a := range arrays {
		nodes[i] = a.node()
	}
	return nodes
}

// Temporaries.

func (d *Device) checkpoint() graph.Checkpoint             { return d.graph().Checkpoint() }
func (d *Device) releaseSince(checkpoint graph.Checkpoint) { d.graph().ReleaseSince(checkpoint) }

func (d *Device) releaseExcept(checkpoint graph.Checkpoint, a *Array) *Array {
	return (*Array)(d.graph().ReleaseExcept(checkpoint, a.node()))
}

// New nodes.

func (d *Device) apply(op *ops.Op, values ...Value) (Value, error) {
	var room [3]graph.Value
	operands := room[:0]
	for _, v := range values {
		operands = append(operands, v.inGraph())
	}
	return valueResult(d.graph().Apply(op, operands...))
}

func (d *Device) constant(t ir.Type, s graph.Shape, element ir.Scalar) *Array {
	return (*Array)(d.graph().Constant(t, s, element))
}

func (d *Device) positions(l graph.Layout) *Array { return (*Array)(d.graph().Positions(l)) }
func (d *Device) indices(s graph.Shape) *Array    { return (*Array)(d.graph().Indices(s)) }

func (d *Device) empty(t ir.Type, s graph.Shape) (*Array, error) {
	return arrayResult(d.graph().Empty(t, s))
}

func (d *Device) asArray(v Value, t ir.Type) (*Array, error) {
	return arrayResult(d.graph().AsArray(v.inGraph(), t))
}

func (d *Device) recast(a *Array, t ir.Type, s graph.Shape) (*Array, error) {
	return arrayResult(d.graph().Recast(a.node(), t, s))
}

func (d *Device) gather(table, positions *Array) (*Array, error) {
	return arrayResult(d.graph().Gather(table.node(), positions.node()))
}

// Views.

func (a *Array) slice(ranges ...graph.Range) (*Array, error) {
	return arrayResult(a.node().Slice(ranges...))
}

func (d *Device) reshape(a *Array, s graph.Shape) (*Array, error) {
	return arrayResult(d.graph().Reshape(a.node(), s))
}

func (d *Device) remap(a *Array, change func(graph.Layout) graph.Layout) *Array {
	return (*Array)(d.graph().Remap(a.node(), change))
}

func (d *Device) viewOf(a *Array, change func(graph.Layout) graph.Layout) (*Array, error) {
	return arrayResult(d.graph().ViewOf(a.node(), change))
}

// Computing.

func (d *Device) fits(a *Array) bool              { return d.graph().Fits(a.node()) }
func (d *Device) compute(a *Array) error          { return d.graph().Compute(a.node()) }
func (d *Device) storeBeforeReuse(a *Array) error { return d.graph().StoreBeforeReuse(a.node()) }
func (d *Device) dense(a *Array) (*Array, error)  { return arrayResult(d.graph().Dense(a.node())) }
func (d *Device) copied(a *Array) (*Array, error) { return arrayResult(d.graph().Copy(a.node())) }

func (d *Device) fold(code ops.Code, a *Array, axis int) (*Array, error) {
	return arrayResult(d.graph().Fold(code, a.node(), axis))
}

func (d *Device) fill(target *Array, place graph.Layout, src *Array) error {
	return d.graph().Fill(target.node(), place, src.node())
}

func (d *Device) scatterInto(target, positions, values *Array) error {
	return d.graph().ScatterInto(target.node(), positions.node(), values.node())
}

package dsp

import (
	"errors"
	"fmt"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

const (
	// With fewer than manyLines, a long signal is cut into chunks of filterChunk, to have enough to do side by side.
	manyLines, filterChunk = 1024, 512
	// Joining the chunks multiplies the rounding by the gain from one chunk's state to another's, so that must be modest.
	mostGain, mostSingleGain = 1024, 16
)

// Filter runs a digital filter along an axis, from rest, as SciPy's lfilter: the results y are such that
// their convolution with the vector feedback equals that of the array with the vector forward.
func Filter(a, forward, feedback *graph.Array, axis int) (*graph.Array, error) {
	for _, coefficients := range []*graph.Array{forward, feedback} {
		if coefficients.Rank() != 1 || coefficients.Shape().Size() == 0 {
			return nil, fmt.Errorf("the coefficients must be vectors of at least one element, found shape %s", coefficients.Shape())
		}
	}
	axis, err := gpu.OrderingAxis(a.Shape(), axis)
	if err != nil {
		return nil, err
	}
	c, checkpoint := newBuilder(a.Device()), a.Device().Checkpoint()
	t := gpu.FloatTypeOf(c.Dev, ir.Promote(a.Type(), ir.Promote(forward.Type(), feedback.Type())))
	first := c.Reshape(c.Stored(c.Columns(c.Array(graph.Of(feedback), t), 0, 1)), graph.Shape{})
	if !c.AllTrue(c.Op(ops.NotEqual, first, graph.Real(0))) {
		return nil, errors.New("the first coefficient of a must not be 0")
	}
	if a.Shape().Size() == 0 {
		return c.Dev.Empty(t, a.Shape())
	}
	axes, last := graph.Axes(a.Rank()), a.Rank()-1
	axes[axis], axes[last] = last, axis
	length := a.Dims()[axis]
	y := c.Reshape(c.Permute(c.Array(graph.Of(a), t), axes...), graph.ShapeOf(a.Shape().Size()/length, length))
	y = c.convolveRows(y, c.Op(ops.Div, c.Columns(graph.Of(forward), 0, min(forward.Shape().Size(), length)), first))
	if order := min(feedback.Shape().Size(), length) - 1; order > 0 {
		y = c.feedBack(y, c.Dense(c.Op(ops.Div, c.Columns(graph.Of(feedback), 1, order), first)))
	}
	y = c.Permute(c.Reshape(y, a.Layout().Permuted(axes).Shape), axes...)
	c.Finished(checkpoint, y)
	return y.Array, c.Err
}

// convolveRows gives the start of each row's convolution. Zeros keep the rows apart in one long signal.
func (c *builder) convolveRows(rows, filter graph.Value) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	lines, length, taps := rows.Array.Dims()[0], rows.Array.Dims()[1], filter.Array.Shape().Size()
	if taps == 1 {
		return c.Op(ops.Mul, rows, filter)
	}
	method := "auto"
	if lines > 1 {
		method = "direct" // transforms would leave the rounding of a large row in a small one
	}
	signal := c.Flat(c.ZeroPadded(rows, 0, length+taps-1))
	sums := c.Step(func() (*graph.Array, error) { return Convolve(signal.Array, filter.Array, "full", method) })
	return c.Columns(c.Reshape(c.Columns(sums, 0, lines*(length+taps-1)), graph.ShapeOf(lines, length+taps-1)), 0, length)
}

// recur runs the recurrence down the columns, after the rows of start.
func (c *builder) recur(start, columns, weights graph.Value) graph.Value {
	all := c.Concat(0, start, columns)
	if c.Err != nil {
		return graph.Value{}
	}
	a, order := all.Array, weights.Array.Shape().Size()
	c.Err = c.Dev.RunAlgorithm(func(w ir.Workspace) error {
		return c.Dev.Engine().Recur(w, a.Type(), a.Buffer(), weights.Array.Buffer(), a.Dims()[0], a.Dims()[1], order)
	})
	return c.Narrowed(all, 0, order, a.Dims()[0]-order)
}

// feedBack runs the recurrence along each row. Chunks first run from rest, and then get the response to
// the state that they really start from: the last results of the chunk before.
func (c *builder) feedBack(rows, weights graph.Value) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	t, lines, length, order := rows.Array.Type(), rows.Array.Dims()[0], rows.Array.Dims()[1], weights.Array.Shape().Size()
	fromRest := func(v graph.Value, count, size int64) graph.Value {
		return c.recur(c.Zeros(t, order, count), c.swapped(v, graph.ShapeOf(count, size)), weights)
	}
	chunks := ir.CeilDiv(length, filterChunk)
	var responses graph.Value
	var leaps []graph.Value
	if lines < manyLines && chunks > 8 && order <= filterChunk/8 {
		responses = c.recur(c.Array(c.Triangle(ops.Equal, order, order), t), c.Zeros(t, filterChunk, order), weights)
		leaps = c.leaps(responses, chunks)
	}
	if leaps == nil {
		return c.swapped(fromRest(rows, lines, length), graph.ShapeOf(length, lines))
	}
	y := fromRest(c.ZeroPadded(rows, 0, chunks*filterChunk), lines*chunks, filterChunk)
	states := c.Narrowed(y, 0, filterChunk-order, order)
	later := func(by int64) graph.Value {
		moved := c.ZeroPadded(c.Columns(c.Reshape(states, graph.ShapeOf(order*lines, chunks)), 0, chunks-by), by, chunks)
		return c.Reshape(moved, graph.ShapeOf(order, lines*chunks))
	}
	for doubling, leap := range leaps {
		states = c.Stored(c.Op(ops.Add, states, c.times(leap, later(1<<doubling))))
	}
	y = c.swapped(c.Op(ops.Add, y, c.times(responses, later(1))), graph.ShapeOf(filterChunk, lines*chunks))
	return c.Columns(c.Reshape(y, graph.ShapeOf(lines, chunks*filterChunk)), 0, length)
}

// leaps gives the matrices that carry a state over 1, 2, 4, ... chunks, or nil if their gain is too high.
func (c *builder) leaps(responses graph.Value, chunks int64) (leaps []graph.Value) {
	if c.Err != nil {
		return nil
	}
	order, limit := responses.Array.Dims()[1], graph.Real(mostSingleGain)
	if responses.Array.Type().IsDouble() {
		limit = graph.Real(mostGain)
	}
	modest := func(v graph.Value) bool { return c.AllTrue(c.Op(ops.LessEqual, c.Op(ops.Abs, v), limit)) }
	if !modest(responses) {
		return nil
	}
	for leap := c.Narrowed(responses, 0, filterChunk-order, order); 1<<len(leaps) < chunks; leap = c.times(leap, leap) {
		leaps = append(leaps, leap)
		if !modest(leap) {
			return nil
		}
	}
	return leaps
}

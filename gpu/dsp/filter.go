package dsp

import (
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

// FeedBack takes from each element of a matrix the sum of weights[j] times the result j+1 places before it in its row.
// Both have one real or complex type.
func FeedBack(rows, weights *graph.Array) (*graph.Array, error) {
	c, checkpoint := newBuilder(rows.Device()), rows.Device().Checkpoint()
	return c.KeepOnly(checkpoint, c.feedBack(graph.Of(rows), c.Dense(graph.Of(weights)))).Array, c.Err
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

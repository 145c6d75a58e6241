package gpu

import (
	"fmt"
	"math"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// searchSteps is how many halvings share a kernel. Each takes one of its maxViews, and the last
// kernel needs a few more for what is done with the result.
const searchSteps = 12

const (
	// leastGuided values take more steps to search than a guide table does.
	leastGuided = 16
	// With bucketsPerValue, few values share a bucket. A table gets those only up to cachedBuckets, which stay in the second cache.
	bucketsPerValue, cachedBuckets = 16, 1 << 16
	// mostBuckets bound the table's memory, and are numbered exactly in f32.
	mostBuckets = 1 << 22
)

// SearchSorted gives, as I64, the place in a sorted vector where each x would go: before the elements
// that equal it, or after them. NaN belongs at the end.
func SearchSorted(a *graph.Array, x graph.Value, after bool) (graph.Value, error) {
	t := max(ops.Join([]ops.Operand{graph.Of(a).Operand(), x.Operand()}, a.Device().DefaultFloat()), ir.I64)
	if err := checkOrdered(t); err != nil {
		return graph.Value{}, err
	}
	if a.Rank() != 1 {
		return graph.Value{}, fmt.Errorf("wanted a sorted vector, found shape %s", a.Shape())
	}
	c := Builder{Dev: a.Device()}
	sorted, pairs := c.Dense(c.Array(graph.Of(a), t)), max(a.Size()-1, 0)
	if c.Err != nil {
		return graph.Value{}, c.Err
	}
	lower, upper := c.run(sorted.Array, 0, 0, pairs), c.run(sorted.Array, 0, 1, pairs)
	if pairs > 0 && c.AllTrue(c.Op(ops.LessEqual, lower, upper)) { // which no NaN passes
		return c.ReadBack(c.countAmongNumbers(sorted, c.Array(x, t), after)), c.Err
	}
	if i, failed := c.FirstFailure(c.sortsBefore(lower, upper, true)); failed {
		return graph.Value{}, fmt.Errorf("the vector must be in ascending order, and its elements %d and %d are not; sort it first", i, i+1)
	}
	return c.ReadBack(c.countBefore(sorted, c.Array(x, t), after)), c.Err
}

// sortsBefore reports whether a is less than b, or else equal if that counts, where NaN is the greatest value.
func (c *Builder) sortsBefore(a, b graph.Value, orEqual bool) graph.Value {
	if orEqual {
		return c.Op(ops.Not, c.sortsBefore(b, a, false))
	}
	if c.Err != nil || !a.Array.Type().IsFloat() {
		return c.Op(ops.Less, a, b)
	}
	return c.Op(ops.And, c.Op(ops.Not, c.Op(ops.GreaterEqual, a, b)), c.Op(ops.Equal, a, a))
}

// countBefore counts the elements of a sorted vector that sort before each x, which has its type.
func (c *Builder) countBefore(sorted, x graph.Value, orEqual bool) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	n := sorted.Array.Shape().Size()
	if n == 0 {
		return graph.Of(c.Dev.Constant(ir.I64, x.Array.Shape(), ir.Scalar{}))
	}
	x = c.sought(x, n)
	return c.count(sorted, x, func(element graph.Value) graph.Value { return c.sortsBefore(element, x, orEqual) })
}

// countAmongNumbers is countBefore for a vector that is not empty and has no NaN. Each step then takes one comparison.
func (c *Builder) countAmongNumbers(sorted, x graph.Value, orEqual bool) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	n, comparison := sorted.Array.Shape().Size(), ops.Less
	if orEqual {
		comparison = ops.LessEqual
	}
	x = c.sought(x, n)
	count := c.count(sorted, x, func(element graph.Value) graph.Value { return c.Op(comparison, element, x) })
	return c.Op(ops.Where, c.Op(ops.Equal, x, x), count, Integer(n))
}

// count gives how many of the sorted values are before each x.
func (c *Builder) count(sorted, x graph.Value, before func(element graph.Value) graph.Value) graph.Value {
	first, length := c.guidedRange(sorted, x)
	last := c.search(sorted, first, length, before)
	return c.Op(ops.Add, last, before(c.Gather(sorted, last)))
}

// guidedRange narrows many searches by a guide table (Chen and Asau, 1974). The span of the values is cut into equal
// buckets, and the table says where each starts. A search then need only cover as many values as the fullest bucket has.
func (c *Builder) guidedRange(sorted, x graph.Value) (first graph.Value, length int64) {
	if c.Err != nil {
		return graph.Value{}, 0
	}
	n, sought, t := sorted.Array.Shape().Size(), x.Array.Shape().Size(), widestFloat(c.Dev)
	first = graph.Real(0)
	// A GPU has searched before the host could read back what a table needs.
	if c.Dev.Info().GPU || n < leastGuided || sought < max(leastSampled, n/2) {
		return first, n
	}
	values := c.Convert(sorted, t)
	finiteExtreme := func(code ops.Code, neutral float64) float64 {
		return real(c.ReadBack(c.Fold(code, c.Op(ops.Where, c.Op(ops.IsFinite, values), values, graph.Real(neutral)), graph.AllAxes)).Value)
	}
	least, buckets := finiteExtreme(ops.Minimum, math.Inf(1)), min(max(n, min(bucketsPerValue*n, cachedBuckets)), mostBuckets)
	scale := float64(buckets-1) / (finiteExtreme(ops.Maximum, math.Inf(-1)) - least)
	if !(scale > 1/math.MaxFloat32 && scale < math.MaxFloat32) {
		return first, n
	}
	// No step turns the order of two values round, however it rounds. NaN gets the last bucket.
	bucketOf := func(v graph.Value) graph.Value {
		place := c.Op(ops.Mul, c.Op(ops.Sub, c.Convert(v, t), graph.Real(least)), graph.Real(scale))
		return c.Convert(c.Op(ops.Where, c.Op(ops.Less, place, Integer(buckets-1)), c.Op(ops.Maximum, place, graph.Real(0)), Integer(buckets-1)), ir.I64)
	}
	checkpoint, own := c.Dev.Checkpoint(), bucketOf(sorted)
	sizes := c.KeepOnly(checkpoint, c.Step(func() (*graph.Array, error) { return countInBins(c.Dev, own.Array, int(buckets), nil) }))
	length = int64(real(c.ReadBack(c.Fold(ops.Maximum, sizes, graph.AllAxes)).Value))
	ends := c.KeepOnly(checkpoint, c.Step(func() (*graph.Array, error) { return Scan(sizes.Array, 0, ir.Adding) }))
	return c.Op(ops.Maximum, c.Op(ops.Sub, c.Gather(ends, bucketOf(x)), Integer(length)), graph.Real(0)), length
}

// sought computes x first if several kernels would read it in a search among n values.
func (c *Builder) sought(x graph.Value, n int64) graph.Value {
	if n <= 1<<searchSteps {
		return x
	}
	return c.Step(func() (*graph.Array, error) {
		return c.Dev.ViewOf(x.Array, func(l graph.Layout) graph.Layout { return l })
	})
}

// search finds the last of n sorted values, from first on, that is before what is sought, or else first. Every
// search takes the same steps, so they are elementwise work and fuse.
func (c *Builder) search(sorted, first graph.Value, n int64, before func(element graph.Value) graph.Value) graph.Value {
	checkpoint := c.Dev.Checkpoint()
	low := c.Array(first, ir.I64)
	for steps := 1; n > 1; steps++ {
		probe := c.Op(ops.Add, low, Integer(n/2))
		low = c.Op(ops.Where, before(c.Gather(sorted, probe)), probe, low)
		n -= n / 2
		if steps%searchSteps == 0 && n > 1 {
			low = c.Stored(c.KeepOnly(checkpoint, low))
		}
	}
	return low
}

// LastNotAbove gives, as I64, the place of the last of the first n sorted values that is not above each x, or else 0.
func LastNotAbove(sorted, x *graph.Array, n int) (*graph.Array, error) {
	c := Builder{Dev: x.Device()}
	sought := c.sought(graph.Of(x), int64(n))
	last := c.search(graph.Of(sorted), graph.Real(0), int64(n), func(element graph.Value) graph.Value { return c.Op(ops.LessEqual, element, sought) })
	return c.Broadcast(last, x.Shape()).Array, c.Err
}

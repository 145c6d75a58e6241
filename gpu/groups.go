package gpu

import (
	"math"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// freeBins cost next to nothing, however few keys there are.
const freeBins = 1 << 12

// groups sorts elements by their keys, without moving them. All NaNs are one key, and the last.
type groups struct {
	keys  graph.Value // each one once, ascending
	sizes graph.Value // of each group
	// Each element has the number of a bin. Keys that are small whole numbers serve as that themselves, which
	// may leave bins empty; then used has the bin of each group.
	numbers, used graph.Value
	bins          int64
}

// Unique gives the different elements in ascending order, as a vector.
func Unique(a *graph.Array) (*graph.Array, error) {
	c, checkpoint := builder{dev: a.Device()}, a.Device().Checkpoint()
	return c.keepOnly(checkpoint, c.groupsOf(a, false).keys).Array, c.err
}

// groupsOf takes the keys in row-major order. It may leave out the elements' numbers unless they are asked for.
func (c *builder) groupsOf(a *graph.Array, numbered bool) groups {
	if c.err == nil {
		c.err = checkOrdered(a.Type())
	}
	keys := c.flat(graph.Of(a))
	if a.Shape().Size() == 0 {
		none := c.convert(keys, ir.I64)
		return groups{keys: keys, sizes: none, numbers: none}
	}
	if lo, bins, found := c.binsFor(keys); found {
		return c.groupsByCounting(keys, lo, bins)
	}
	n := a.Shape().Size()
	sorted := c.step(func() (*graph.Array, error) { return Sort(keys.Array, 0) })
	index := graph.Of(c.dev.Indices(graph.ShapeOf(n)))
	previous := c.gather(sorted, c.op(ops.Maximum, c.op(ops.Sub, index, graph.Real(1)), graph.Real(0)))
	isFirst := c.op(ops.Or, c.op(ops.Equal, index, graph.Real(0)), c.sortsBefore(previous, sorted, false))
	starts := c.step(func() (*graph.Array, error) { return Find(isFirst.Array) })
	g := groups{keys: c.stored(c.gather(sorted, starts))}
	if numbered && c.err == nil {
		bounds := c.concat(0, starts, integer(n))
		g.sizes = c.stored(c.step(func() (*graph.Array, error) { return Diff(bounds.Array, 0) }))
		g.numbers, g.bins = c.dense(c.countBefore(g.keys, keys, false)), starts.Array.Shape().Size()
	}
	return g
}

// binsFor reports whether the keys are whole numbers that lie close enough together to have a bin for each number between.
func (c *builder) binsFor(keys graph.Value) (lo, bins int64, found bool) {
	if c.err != nil {
		return 0, 0, false
	}
	t := widestFloat(c.dev)
	x := c.convert(keys, t)
	if keys.Array.Type().IsFloat() {
		x = c.op(ops.Where, c.op(ops.Equal, c.op(ops.Trunc, keys), keys), keys, graph.Real(math.NaN()))
	}
	least := real(c.readBack(c.fold(ops.Minimum, x, graph.AllAxes)).Value)
	if !(least > -exactWholes(t)) {
		return 0, 0, false
	}
	greatest := real(c.readBack(c.fold(ops.Maximum, x, graph.AllAxes)).Value)
	if least > 0 && greatest < min(2*(greatest-least), freeBins) {
		least = 0 // which saves subtracting it
	}
	found = c.err == nil && greatest < exactWholes(t) && greatest-least < float64(max(keys.Array.Shape().Size(), freeBins))
	return int64(least), int64(greatest-least) + 1, found
}

func (c *builder) groupsByCounting(keys graph.Value, lo, bins int64) groups {
	g := groups{numbers: c.convert(keys, ir.I64), bins: bins}
	if lo != 0 {
		g.numbers = c.op(ops.Sub, g.numbers, integer(lo))
	}
	g.numbers = c.dense(g.numbers)
	g.sizes = c.step(func() (*graph.Array, error) { return countInBins(c.dev, g.numbers.Array, int(bins), nil) })
	used := graph.Of(c.dev.Indices(graph.ShapeOf(bins)))
	if !c.allTrue(c.op(ops.Greater, g.sizes, graph.Real(0))) {
		used = c.step(func() (*graph.Array, error) { return Find(g.sizes.Array) })
		g.used, g.sizes = used, c.stored(c.gather(g.sizes, used))
	}
	g.keys = c.convert(c.op(ops.Add, used, integer(lo)), keys.Array.Type())
	return g
}

// labels gives, for each element, the place of its group among the groups.
func (c *builder) labels(g groups) graph.Value {
	if g.used.Array == nil {
		return g.numbers
	}
	return c.gather(c.stored(c.countBefore(g.used, graph.Of(c.dev.Indices(graph.ShapeOf(g.bins))), false)), g.numbers)
}

// alongAxis turns groups of the positions along an axis of shape s into groups of its elements, with one
// for each key and each position on the other axes. It gives the shape that those make.
func (c *builder) alongAxis(g groups, s graph.Shape, axis int) (groups, graph.Shape) {
	if c.err != nil {
		return g, s
	}
	result := s
	result.Dims[axis] = g.keys.Array.Shape().Size()
	if s.Rank == 1 {
		return g, result
	}
	lines := graph.DenseLayout(result)
	labels := c.reshape(c.stored(c.labels(g)), padded(graph.ShapeOf(s.Dims[axis]), axis, s.Rank))
	return groups{
		keys: g.keys, sizes: c.broadcast(c.reshape(g.sizes, padded(g.keys.Array.Shape(), axis, s.Rank)), result), bins: result.Size(),
		numbers: c.dense(c.op(ops.AddProduct, graph.Of(c.dev.Positions(lines.Narrowed(axis, 0, 1))), labels, integer(lines.Strides[axis]))),
	}, result
}

// combined gives a vector with the terms of each group combined by a row that fold takes.
func (c *builder) combined(g groups, code ops.Code, terms graph.Value) graph.Value {
	if code == ops.Mul {
		return c.groupProducts(g, terms)
	}
	combiner := map[ops.Code]ir.Combiner{ops.Add: ir.Adding, ops.Minimum: ir.Least, ops.Maximum: ir.Greatest}[code]
	totals := c.accumulate(combiner, terms, g.numbers, g.bins)
	if g.used.Array == nil {
		return totals
	}
	return c.stored(c.gather(totals, g.used))
}

// inGroupOrder puts the elements of a vector in the order of their groups, and otherwise keeps theirs.
func (c *builder) inGroupOrder(numbers, vector graph.Value) graph.Value {
	return c.stored(c.gather(vector, c.step(func() (*graph.Array, error) { return Argsort(numbers.Array, 0) })))
}

// starts gives where each group begins once the elements are in their order.
func (c *builder) starts(g groups) graph.Value {
	sizes := c.flat(g.sizes)
	ends := c.step(func() (*graph.Array, error) { return Cumsum(sizes.Array, 0) })
	return c.op(ops.Sub, ends, sizes)
}

// groupProducts lines the groups up, and then multiplies each element by the one 1, 2, 4, ... places on
// in its group, which leaves the product in the first. Unlike a sum, it cannot be done in fixed point.
func (c *builder) groupProducts(g groups, terms graph.Value) graph.Value {
	terms = c.flat(terms)
	if c.err != nil || terms.Array.Shape().Size() == 0 {
		return terms
	}
	n, numbers := terms.Array.Shape().Size(), c.flat(g.numbers)
	longest := int64(real(c.readBack(c.fold(ops.Maximum, g.sizes, graph.AllAxes)).Value))
	sortedNumbers := c.step(func() (*graph.Array, error) { return Sort(numbers.Array, 0) })
	index, checkpoint := graph.Of(c.dev.Indices(graph.ShapeOf(n))), c.dev.Checkpoint()
	products := c.inGroupOrder(numbers, terms)
	for distance := int64(1); distance < longest; distance *= 2 {
		inside := c.op(ops.Less, index, integer(n-distance))
		partner := c.op(ops.Where, inside, c.op(ops.Add, index, integer(distance)), index)
		together := c.op(ops.And, inside, c.op(ops.Equal, c.gather(sortedNumbers, partner), sortedNumbers))
		products = c.keepOnly(checkpoint, c.stored(c.op(ops.Where, together, c.op(ops.Mul, products, c.gather(products, partner)), products)))
	}
	return c.keepOnly(checkpoint, c.stored(c.gather(products, c.starts(g))))
}

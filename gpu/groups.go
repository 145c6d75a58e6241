package gpu

import (
	"math"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

const (
	// freeBins cost next to nothing, however few keys there are.
	freeBins = 1 << 12
	// maskedPieces is how many parts long, masked terms are stored in.
	maskedPieces = 8
)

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
	c, checkpoint := Builder{Dev: a.Device()}, a.Device().Checkpoint()
	return c.KeepOnly(checkpoint, c.groupsOf(a, false).keys).Array, c.Err
}

// Numbered gives each element of a vector an I64 number below some count, in the order of their values, and the different values.
// Not every number need occur. They are quick to group by.
func Numbered(a *graph.Array) (numbers *graph.Array, count int64, distinct *graph.Array, err error) {
	c, checkpoint := Builder{Dev: a.Device()}, a.Device().Checkpoint()
	g := c.groupsOf(a, true)
	c.Finished(checkpoint, g.numbers, g.keys)
	return g.numbers.Array, g.bins, g.keys.Array, c.Err
}

// groupsOf takes the keys in row-major order. It may leave out the elements' numbers unless they are asked for.
func (c *Builder) groupsOf(a *graph.Array, numbered bool) groups {
	if c.Err == nil {
		c.Err = checkOrdered(a.Type())
	}
	keys := c.Flat(graph.Of(a))
	if a.Shape().Size() == 0 {
		none := c.Convert(keys, ir.I64)
		return groups{keys: keys, sizes: none, numbers: none}
	}
	if lo, bins, found := c.binsFor(keys); found {
		return c.groupsByCounting(keys, lo, bins)
	}
	if c.Err != nil {
		return groups{}
	}
	var g groups
	g.keys, g.numbers = c.distinctOf(keys)
	if !numbered || c.Err != nil {
		return g
	}
	if g.numbers.Array == nil {
		checkpoint := c.Dev.Checkpoint()
		g.numbers = c.KeepOnly(checkpoint, c.Dense(c.countBefore(g.keys, keys, false)))
	}
	g.bins = g.keys.Array.Shape().Size()
	g.sizes = c.Step(func() (*graph.Array, error) { return countInBins(c.Dev, g.numbers.Array, int(g.bins), nil) })
	return g
}

// binsFor reports whether the keys are whole numbers that lie close enough together to have a bin for each number between.
func (c *Builder) binsFor(keys graph.Value) (lo, bins int64, found bool) {
	if c.Err != nil {
		return 0, 0, false
	}
	t := widestFloat(c.Dev)
	x := c.Convert(keys, t)
	if keys.Array.Type().IsFloat() {
		x = c.Op(ops.Where, c.Op(ops.Equal, c.Op(ops.Trunc, keys), keys), keys, graph.Real(math.NaN()))
	}
	least := real(c.ReadBack(c.Fold(ops.Minimum, x, graph.AllAxes)).Value)
	if !(least > -ExactWholes(t)) {
		return 0, 0, false
	}
	greatest := real(c.ReadBack(c.Fold(ops.Maximum, x, graph.AllAxes)).Value)
	if least > 0 && greatest < min(2*(greatest-least), freeBins) {
		least = 0 // which saves subtracting it
	}
	found = c.Err == nil && greatest < ExactWholes(t) && greatest-least < float64(max(keys.Array.Shape().Size(), freeBins))
	return int64(least), int64(greatest-least) + 1, found
}

func (c *Builder) groupsByCounting(keys graph.Value, lo, bins int64) groups {
	g := groups{numbers: c.Convert(keys, ir.I64), bins: bins}
	if lo != 0 {
		g.numbers = c.Op(ops.Sub, g.numbers, Integer(lo))
	}
	g.numbers = c.Dense(g.numbers)
	g.sizes = c.Step(func() (*graph.Array, error) { return countInBins(c.Dev, g.numbers.Array, int(bins), nil) })
	used := graph.Of(c.Dev.Indices(graph.ShapeOf(bins)))
	if !c.AllTrue(c.Op(ops.Greater, g.sizes, graph.Real(0))) {
		used = c.Step(func() (*graph.Array, error) { return Find(g.sizes.Array) })
		g.used, g.sizes = used, c.Stored(c.Gather(g.sizes, used))
	}
	g.keys = c.Convert(c.Op(ops.Add, used, Integer(lo)), keys.Array.Type())
	return g
}

// labels gives, for each element, the place of its group among the groups.
func (c *Builder) labels(g groups) graph.Value {
	if g.used.Array == nil {
		return g.numbers
	}
	return c.Gather(c.Stored(c.countBefore(g.used, graph.Of(c.Dev.Indices(graph.ShapeOf(g.bins))), false)), g.numbers)
}

// alongAxis turns groups of the positions along an axis of shape s into groups of its elements, with one
// for each key and each position on the other axes. It gives the shape that those make.
func (c *Builder) alongAxis(g groups, s graph.Shape, axis int) (groups, graph.Shape) {
	if c.Err != nil {
		return g, s
	}
	result := s
	result.Dims[axis] = g.keys.Array.Shape().Size()
	if s.Rank == 1 {
		return g, result
	}
	lines := graph.DenseLayout(result)
	labels := c.Reshape(c.Stored(c.labels(g)), padded(graph.ShapeOf(s.Dims[axis]), axis, s.Rank))
	return groups{
		keys: g.keys, sizes: c.Broadcast(c.Reshape(g.sizes, padded(g.keys.Array.Shape(), axis, s.Rank)), result), bins: result.Size(),
		numbers: c.Dense(c.Op(ops.AddProduct, graph.Of(c.Dev.Positions(lines.Narrowed(axis, 0, 1))), labels, Integer(lines.Strides[axis]))),
	}, result
}

// combined gives a vector with the terms of each group combined by a row that fold takes.
func (c *Builder) combined(g groups, code ops.Code, terms graph.Value, areMasked bool) graph.Value {
	if code == ops.Mul {
		return c.groupProducts(g, terms)
	}
	var totals graph.Value
	if areMasked && c.gainsByPieces(g, terms) {
		totals = c.accumulateInPieces(g, code, terms)
	} else {
		totals = c.accumulate(CombinerOf(code), terms, g.numbers, g.bins)
	}
	if g.used.Array == nil {
		return totals
	}
	return c.Stored(c.Gather(totals, g.used))
}

// gainsByPieces reports whether the terms take far more of the processor's memory than their totals. Totals in f32 would be rounded.
func (c *Builder) gainsByPieces(g groups, terms graph.Value) bool {
	return c.Err == nil && c.Dev.IsHost() && terms.Array.Rank() == 1 && terms.Array.Type().Real() != ir.F32 &&
		terms.Array.Shape().Size() >= maskedPieces*max(g.bins, leastSampled)
}

// accumulateInPieces is for terms that must be stored to be combined, as masked ones must. It stores one piece at a time.
func (c *Builder) accumulateInPieces(g groups, code ops.Code, terms graph.Value) (totals graph.Value) {
	n, checkpoint := terms.Array.Shape().Size(), c.Dev.Checkpoint()
	for first, step := int64(0), ir.CeilDiv(n, maskedPieces); first < n; first += step {
		count := min(step, n-first)
		piece := c.accumulate(CombinerOf(code), c.Narrowed(terms, 0, first, count), c.Narrowed(g.numbers, 0, first, count), g.bins)
		if first > 0 {
			piece = c.Op(code, totals, piece)
		}
		totals = c.Stored(c.KeepOnly(checkpoint, piece))
	}
	return totals
}

// inGroupOrder puts the elements of a vector in the order of their groups, and otherwise keeps theirs.
func (c *Builder) inGroupOrder(numbers, vector graph.Value) graph.Value {
	return c.Stored(c.Gather(vector, c.Step(func() (*graph.Array, error) { return Argsort(numbers.Array, 0) })))
}

// starts gives where each group begins once the elements are in their order.
func (c *Builder) starts(g groups) graph.Value {
	sizes := c.Flat(g.sizes)
	ends := c.Step(func() (*graph.Array, error) { return Scan(sizes.Array, 0, ir.Adding) })
	return c.Op(ops.Sub, ends, sizes)
}

// groupProducts lines the groups up, and then multiplies each element by the one 1, 2, 4, ... places on
// in its group, which leaves the product in the first. Unlike a sum, it cannot be done in fixed point.
func (c *Builder) groupProducts(g groups, terms graph.Value) graph.Value {
	terms = c.Flat(terms)
	if c.Err != nil || terms.Array.Shape().Size() == 0 {
		return terms
	}
	n, numbers := terms.Array.Shape().Size(), c.Flat(g.numbers)
	longest := int64(real(c.ReadBack(c.Fold(ops.Maximum, g.sizes, graph.AllAxes)).Value))
	sortedNumbers := c.Step(func() (*graph.Array, error) { return Sort(numbers.Array, 0) })
	index, checkpoint := graph.Of(c.Dev.Indices(graph.ShapeOf(n))), c.Dev.Checkpoint()
	products := c.inGroupOrder(numbers, terms)
	for distance := int64(1); distance < longest; distance *= 2 {
		inside := c.Op(ops.Less, index, Integer(n-distance))
		partner := c.Op(ops.Where, inside, c.Op(ops.Add, index, Integer(distance)), index)
		together := c.Op(ops.And, inside, c.Op(ops.Equal, c.Gather(sortedNumbers, partner), sortedNumbers))
		products = c.KeepOnly(checkpoint, c.Stored(c.Op(ops.Where, together, c.Op(ops.Mul, products, c.Gather(products, partner)), products)))
	}
	return c.KeepOnly(checkpoint, c.Stored(c.Gather(products, c.starts(g))))
}

// ExactWholes is the size up to which a floating-point type holds every whole number.
func ExactWholes(t ir.Type) float64 {
	if t.IsDouble() {
		return 1 << 53
	}
	return 1 << 24
}

package gpu

import (
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file finds the different elements of a vector that are too far apart to be counted in bins. All NaNs are one, and the last.

const (
	// leastSampled is the length from which a search is quicker than a sort, by more than its further launches take.
	leastSampled = 1 << 18
	// sampleStep is a prime, so that it meets all the keys of a cycle, unless that is a multiple of it. Those that it misses only cost time.
	sampleStep = 7
)

// distinctOf gives them in ascending order. Keys mostly repeat, so a sample has nearly all of them. Then only those
// that it lacks are sorted, which takes far less time and memory than to sort all.
// It also gives each element's place among them, if that has been found on the way.
func (c *Builder) distinctOf(keys graph.Value) (distinct, places graph.Value) {
	n := keys.Array.Shape().Size()
	if n < leastSampled {
		return c.distinctBySorting(keys), places
	}
	keys = c.Stored(keys)
	checkpoint := c.Dev.Checkpoint()
	every := graph.Range{Count: int(n / sampleStep), Step: sampleStep}
	sample := c.Dense(c.Step(func() (*graph.Array, error) { return keys.Array.Slice(every) }))
	if c.Err != nil {
		return distinct, places
	}
	known, _ := c.distinctOf(sample)
	known = c.KeepOnly(checkpoint, known)
	if c.Err != nil || known.Array.Size() > every.Count*3/4 {
		c.Dev.ReleaseSince(checkpoint)
		return c.distinctBySorting(keys), places
	}
	places = c.Dense(c.countBefore(known, keys, false))
	found := c.Gather(known, c.Op(ops.Minimum, places, Integer(int64(known.Array.Size()-1))))
	isNew := c.Op(ops.Or, c.sortsBefore(found, keys, false), c.sortsBefore(keys, found, false))
	missed := c.Step(func() (*graph.Array, error) { return compact(c.Dev, keys.Array, isNew.Array) })
	if c.Err != nil || missed.Array.Size() == 0 {
		c.Finished(checkpoint, known, places)
		return known, places
	}
	all := c.KeepOnly(checkpoint, c.Concat(0, known, missed))
	return c.KeepOnly(checkpoint, c.distinctBySorting(all)), graph.Value{}
}

func (c *Builder) distinctBySorting(keys graph.Value) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	checkpoint := c.Dev.Checkpoint()
	sorted := c.Step(func() (*graph.Array, error) { return Sort(keys.Array, 0) })
	index := graph.Of(c.Dev.Indices(keys.Array.Shape()))
	previous := c.Gather(sorted, c.Op(ops.Maximum, c.Op(ops.Sub, index, graph.Real(1)), graph.Real(0)))
	isFirst := c.Op(ops.Or, c.Op(ops.Equal, index, graph.Real(0)), c.sortsBefore(previous, sorted, false))
	return c.KeepOnly(checkpoint, c.Step(func() (*graph.Array, error) { return compact(c.Dev, sorted.Array, isFirst.Array) }))
}

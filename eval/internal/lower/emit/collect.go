package emit

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Collector gathers in scratch memory the numbers, or the arrays of one shape, that some loops give one after another.
type Collector struct {
	*Operators
	buffer        *Buffer
	offset, count nest.Reg
	depth         int        // of the block around the loops
	dims          []nest.Reg // of an item; a variable for each that is not known around the loops
	hasItems      bool
}

// NewCollector comes before the loops.
func (e *Operators) NewCollector() *Collector {
	if e.Domain != nil {
		e.Refuse("it is not elementwise")
	}
	c := &Collector{Operators: e, buffer: e.arrays.NewScratch(e.DefaultFloat, ""), count: e.Variable(ir.I64, "")}
	c.offset = e.arrays.PlaceIn(c.buffer, nil).View.Offset
	e.Set(c.count, e.Int(0))
	c.depth = e.Depth(e.Get(c.count))
	return c
}

// Add takes the next item. trips has the lengths of the loops around it, from which the room is estimated.
func (c *Collector) Add(x Operand, trips []nest.Reg) {
	var item *Array
	if x.Number != nil {
		item = c.ArrayLiteral([]Operand{x}).Array
	} else {
		item = c.arrays.Compact(x)
	}
	before, scratch := c.Get(c.count), &c.Nest.Buffers[c.buffer.Index]
	c.Assume(before, 0, LargestArray)
	if !c.hasItems {
		c.hasItems, scratch.Type = true, item.Type
		c.chooseDims(x, item)
	}
	c.RefuseUnless(item.Type == scratch.Type && (len(c.dims) == 0) == (x.Number != nil) && (x.Number != nil || len(c.dims) == item.Rank()))
	c.guardDims(item, before)

	all := slices.Concat(trips, item.Dims)
	c.GuardSize(all)
	room, size := c.Size(all), c.Size(item.Dims)
	scratch.Sizes = append(scratch.Sizes, room)
	start := c.Op(ops.Mul, before, size)
	if c.Depth(room) > 0 {
		c.guards.GuardRoom(c.Op(ops.Add, start, size), scratch.Capacity)
	}
	c.arrays.CopyInto(c.arrays.Whole(c.buffer, c.Op(ops.Add, c.offset, start), item.Dims, nil), item)
	c.Set(c.count, c.Op(ops.Add, before, c.Int(1)))
}

func (c *Collector) chooseDims(x Operand, item *Array) {
	if x.Number != nil {
		return
	}
	for _, size := range item.Dims {
		if c.Depth(size) > c.depth {
			size = c.Variable(ir.I64, "")
		}
		c.dims = append(c.dims, size)
	}
}

func (c *Collector) guardDims(item *Array, before nest.Reg) {
	for axis, size := range c.dims {
		c.OnFailure("the items of this comprehension differ in shape, and a list of them cannot be made in a kernel")
		if c.Nest.Registers[size].Role != nest.Variable {
			c.Guard(c.Op(ops.Equal, size, item.Dims[axis]))
			continue
		}
		c.Guard(c.Op(ops.Or, c.Op(ops.Equal, before, c.Int(0)), c.Op(ops.Equal, c.Get(size), item.Dims[axis])))
		c.Set(size, item.Dims[axis])
	}
}

// Result comes after the loops. length is how many items there are, or 0 if only the run can tell.
func (c *Collector) Result(length nest.Reg) *Array {
	if length == 0 {
		length = c.Get(c.count)
	}
	c.Assume(length, 0, LargestArray)
	// With no items the interpreter gives [], whatever they would have been. A kernel has no steps to agree with.
	if len(c.dims) > 0 || (c.Nest.Buffers[c.buffer.Index].Type != c.DefaultFloat && !c.InKernel) {
		c.OnFailure("this comprehension has no items, so their shape is not known")
		c.Guard(c.Op(ops.Greater, length, c.Int(0)))
	}
	dims := []nest.Reg{length}
	for _, size := range c.dims {
		if c.Nest.Registers[size].Role == nest.Variable {
			size = c.Get(size)
			c.Assume(size, 0, LargestArray)
		}
		dims = append(dims, size)
	}
	c.RefuseUnless(len(dims) <= ir.MaxRank)
	return c.arrays.Whole(c.buffer, c.offset, dims, nil)
}

package emit

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// mostCost keeps the cost of an expression that doubles at each step from overflowing.
const mostCost = 20_000

// Array is a way to compute each element, and where they lie if they are stored. It is used up within its statement,
// before anything that it reads is written.
type Array struct {
	Type ir.Type
	Dims []nest.Reg
	At   func(index []nest.Reg) nest.Reg
	// flat gives the element with a row-major number. It is nil unless that is as cheap as At.
	flat func(number nest.Reg) nest.Reg
	View *View
	// Aligned are the stored arrays that an element reads at its own index, and Moved those that it reads elsewhere.
	Aligned, Moved []*Array
	Cost           int // operations for one element

	Items []*Number // of a short vector that is known one by one, such as a shape
	Last  *Array    // the last item along the first axis, with that axis kept, if it is at hand in registers
	// Mask is set for a[mask] that has not been compacted. The rest then describes a.
	Mask *Array
	// Element is set if it is computed from a variable of which only one element is at hand; see Domain.
	Element bool
}

func (a *Array) Rank() int { return len(a.Dims) }

// Uses reports whether an element reads a buffer.
func (a *Array) Uses(b *Buffer) bool {
	return slices.ContainsFunc(slices.Concat(a.Aligned, a.Moved), func(read *Array) bool { return read.View.Buffer == b })
}

// WithDims names the same sizes by other registers.
func (a *Array) WithDims(dims []nest.Reg) *Array {
	same := *a
	same.Dims = dims
	return &same
}

// Arrays lowers what is done to arrays as wholes: views, copies, broadcasting and folds.
type Arrays struct {
	*Builder
	numbers *Numbers
	memory  Memory

	probes  []nest.Reg // an index that could be any
	probing bool       // elements are read only to compare their formulas
}

// NewArrays writes with the builder of the numbers.
func NewArrays(numbers *Numbers, memory Memory) *Arrays {
	return &Arrays{Builder: numbers.Builder, numbers: numbers, memory: memory}
}

// Each writes loops over some dims, and gives the outermost, if there is one.
func (e *Arrays) Each(order nest.Order, dims []nest.Reg, body func(index []nest.Reg)) *nest.Stmt {
	if e.Domain != nil {
		e.Refuse("it is not elementwise")
	}
	if e.InOrder {
		order = nest.InOrder
	}
	index := make([]nest.Reg, len(dims))
	var from func(axis int) *nest.Stmt
	from = func(axis int) *nest.Stmt {
		switch {
		case axis == len(dims):
			body(index)
			return nil
		case dims[axis] == e.Int(1):
			index[axis] = e.Int(0)
			return from(axis + 1)
		}
		return e.Loop(order, e.Int(0), dims[axis], func(loop *nest.Stmt) {
			index[axis] = loop.Dst
			from(axis + 1)
		})
	}
	return from(0)
}

// flatten gives a vector of the elements, if that needs no arithmetic on the index.
func (e *Arrays) flatten(a *Array) *Array {
	vector := &Array{Type: a.Type, Dims: []nest.Reg{e.Size(a.Dims)}, flat: a.flat, Aligned: a.Aligned, Moved: a.Moved, Cost: a.Cost}
	vector.At = func(index []nest.Reg) nest.Reg { return a.flat(index[0]) }
	return vector
}

// Generated is an array that reads no memory.
func Generated(t ir.Type, dims []nest.Reg, at func(index []nest.Reg) nest.Reg) *Array {
	return &Array{Type: t, Dims: dims, At: at}
}

// Filled has one value in every element.
func (e *Arrays) Filled(x nest.Reg, dims []nest.Reg) *Array {
	a := Generated(e.Type(x), dims, func([]nest.Reg) nest.Reg { return x })
	a.flat = func(nest.Reg) nest.Reg { return x }
	return a
}

// Remapped reads an array at other indices.
func (e *Arrays) Remapped(a *Array, dims []nest.Reg, from func(index []nest.Reg) []nest.Reg) *Array {
	if a.Element {
		e.Refuse("it is not elementwise")
	}
	return &Array{
		Type: a.Type, Dims: dims, Moved: slices.Concat(a.Aligned, a.Moved), Cost: a.Cost,
		At: func(index []nest.Reg) nest.Reg { return a.At(from(index)) },
	}
}

// Combined computes each element from those of some arrays with the same dims.
func (e *Arrays) Combined(t ir.Type, compute func(values ...nest.Reg) nest.Reg, arrays ...*Array) *Array {
	result, allFlat := &Array{Type: t, Dims: arrays[0].Dims, Cost: 1, Mask: arrays[0].Mask}, true
	for _, a := range arrays {
		result.Aligned, result.Moved = union(result.Aligned, a.Aligned), union(result.Moved, a.Moved)
		result.Cost, result.Element, allFlat = min(result.Cost+a.Cost, mostCost), result.Element || a.Element, allFlat && a.flat != nil
	}
	// An array that is used twice in an expression is asked twice for the same element.
	var asked []nest.Reg
	var answer nest.Reg
	var where nest.Place
	element := func(key []nest.Reg, of func(*Array) nest.Reg) nest.Reg {
		if where != e.Here() || !slices.Equal(key, asked) {
			values := make([]nest.Reg, len(arrays))
			for i, a := range arrays {
				values[i] = of(a)
			}
			asked, answer, where = slices.Clone(key), compute(values...), e.Here()
		}
		return answer
	}
	result.At = func(index []nest.Reg) nest.Reg { return element(index, func(a *Array) nest.Reg { return a.At(index) }) }
	if allFlat {
		result.flat = func(i nest.Reg) nest.Reg { return element([]nest.Reg{i}, func(a *Array) nest.Reg { return a.flat(i) }) }
	}
	return result
}

func union(x, y []*Array) []*Array {
	return append(slices.Clip(x), slices.DeleteFunc(slices.Clone(y), func(a *Array) bool { return slices.Contains(x, a) })...)
}

// Converted converts each element, with no guard.
func (e *Arrays) Converted(a *Array, t ir.Type) *Array {
	if a.Type == t {
		return a
	}
	result := e.Combined(t, func(x ...nest.Reg) nest.Reg { return e.Convert(x[0], t) }, a)
	result.Cost--
	return result
}

// Mapped applies an operation to arrays of one type and the same dims.
func (e *Arrays) Mapped(code ops.Code, arrays ...*Array) *Array {
	return e.Combined(e.Row(code).ResultType(arrays[len(arrays)-1].Type), func(x ...nest.Reg) nest.Reg { return e.Op(code, x...) }, arrays...)
}

// InFloats gives bools and integers the default float type.
func (e *Arrays) InFloats(a *Array) *Array {
	if a.Type > ir.I64 {
		return a
	}
	return e.Converted(a, e.DefaultFloat)
}

// Numbered has each element's number in row-major order.
func (e *Arrays) Numbered(dims []nest.Reg) *Array {
	a := Generated(ir.I64, dims, func(index []nest.Reg) nest.Reg {
		number := e.Int(0)
		for axis, i := range index {
			number = e.Op(ops.Add, number, e.Op(ops.Mul, i, e.Size(dims[axis+1:])))
		}
		return number
	})
	a.flat = func(number nest.Reg) nest.Reg { return number }
	return a
}

// ElementAt gives the element with a row-major number.
func (e *Arrays) ElementAt(a *Array, number nest.Reg) nest.Reg {
	if a.flat != nil {
		return a.flat(number)
	}
	return a.At(e.Coordinates(number, a.Dims))
}

// AtPositions reads an array at row-major positions, which are in range.
func (e *Arrays) AtPositions(a, positions *Array) *Array {
	if a.Element {
		e.Refuse("it is not elementwise")
	}
	result := e.Combined(a.Type, func(position ...nest.Reg) nest.Reg { return e.ElementAt(a, position[0]) }, positions)
	result.Moved, result.Cost = union(result.Moved, slices.Concat(a.Aligned, a.Moved)), result.Cost+a.Cost+1
	return result
}

package lower

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// mostCost keeps the cost of an expression that doubles at each step from overflowing.
const mostCost = 20_000

// array is a way to compute each element, and where they lie if they are stored. It is used up within its statement,
// before anything that it reads is written.
type array struct {
	typ  ir.Type
	dims []nest.Reg
	at   func(index []nest.Reg) nest.Reg
	// flat gives the element with a row-major number. It is nil unless that is as cheap as at.
	flat func(number nest.Reg) nest.Reg
	view *view
	// aligned are the stored arrays that an element reads at its own index, and moved those that it reads elsewhere.
	aligned, moved []*array
	cost           int // operations for one element

	items []*number // of a short vector that is known one by one, such as a shape
	// mask is set for a[mask] that has not been compacted. The rest then describes a.
	mask *array
	// element is set if it is computed from a variable of which only one element is at hand; see domain.
	element bool
}

type buffer struct {
	index   int
	depth   int // of the call that owns it
	given   bool
	changes bool // a variable of the owner writes it
	exposed bool // a function has borrowed it from the loop's own frame
	writes  int  // that have been lowered
}

// outlasts reports whether the buffer stays as it is for as long as the variables of a call at some depth live.
func (b *buffer) outlasts(depth int) bool { return (b.given && !b.changes) || b.depth < depth }

func (a *array) rank() int { return len(a.dims) }

func (a *array) uses(b *buffer) bool {
	return slices.ContainsFunc(slices.Concat(a.aligned, a.moved), func(read *array) bool { return read.view.buffer == b })
}

// withDims names the same sizes by other registers.
func (a *array) withDims(dims []nest.Reg) *array {
	same := *a
	same.dims = dims
	return &same
}

func (e *Arrays) newBuffer(t ir.Type, name string) *buffer {
	return &buffer{index: e.Buffer(nest.Buffer{Type: t, Name: name}), depth: e.callDepth}
}

func (e *Arrays) newScratch(t ir.Type, name string) *buffer {
	return &buffer{index: e.Buffer(nest.Buffer{Type: t, Name: name, Capacity: e.Input(ir.I64, "")}), depth: e.callDepth}
}

// size multiplies the dims of an array that exists, or has passed checkSize.
func (e *Builder) size(dims []nest.Reg) nest.Reg {
	size := e.Int(1)
	for _, dim := range slices.Backward(dims) {
		size = e.Op(ops.Mul, dim, size)
		e.Assume(size, 0, largestArray)
	}
	return size
}

// guardSize is for dims that no array had before.
func (e *Builder) guardSize(dims []nest.Reg) {
	e.refuseUnless(len(dims) > 0 && len(dims) <= ir.MaxRank)
	size := e.Real(1)
	for _, dim := range dims {
		size = e.Op(ops.Mul, size, e.Convert(e.Op(ops.Maximum, dim, e.Int(1)), ir.F64))
	}
	e.guard(e.Op(ops.LessEqual, size, e.Real(largestArray)))
	for _, dim := range dims {
		e.Assume(dim, 0, largestArray)
	}
}

const tooLarge = "an array of %s elements is too large for each iteration to have one"

// placeIn gives the running worker's part of a scratch buffer.
func (e *Arrays) placeIn(b *buffer, dims []nest.Reg) *array {
	scratch, size := &e.Nest.Buffers[b.index], e.size(dims)
	scratch.Sizes = append(scratch.Sizes, size)
	if e.Depth(size) > 0 {
		e.onFailure(tooLarge, size)
		e.guard(e.Op(ops.LessEqual, size, e.Nest.Buffers[b.index].Capacity))
	}
	e.memory.fillsPrivately(b)
	return e.whole(b, e.Op(ops.Mul, e.Worker(), e.Nest.Buffers[b.index].Capacity), dims, nil)
}

// each writes loops over some dims, and gives the outermost, if there is one.
func (e *Arrays) each(order nest.Order, dims []nest.Reg, body func(index []nest.Reg)) *nest.Stmt {
	if e.domain != nil {
		e.refuse("it is not elementwise")
	}
	if e.inOrder {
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
func (e *Arrays) flatten(a *array) *array {
	vector := &array{typ: a.typ, dims: []nest.Reg{e.size(a.dims)}, flat: a.flat, aligned: a.aligned, moved: a.moved, cost: a.cost}
	vector.at = func(index []nest.Reg) nest.Reg { return a.flat(index[0]) }
	return vector
}

// copyInto stores an array in a view of the same dims that it does not read out of place.
func (e *Arrays) copyInto(target, a *array) {
	v := target.view
	if from := a.view; from != nil && from.buffer == v.buffer && from.offset == v.offset && slices.Equal(from.strides, v.strides) {
		return
	}
	e.memory.overwrites(v.buffer)
	access := e.noteAccess(target, true)
	if target.flat != nil && a.flat != nil {
		e.each(nest.AnyOrder, []nest.Reg{e.size(target.dims)}, func(index []nest.Reg) {
			e.store(access, v.buffer, e.Op(ops.Add, v.offset, index[0]), a.flat(index[0]), false)
		})
		return
	}
	e.each(nest.AnyOrder, target.dims, func(index []nest.Reg) {
		e.store(access, v.buffer, e.position(v, index), a.at(index), false)
	})
}

// copied computes an array into scratch memory.
func (e *Arrays) copied(a *array) *array {
	target := e.placeIn(e.newScratch(a.typ, ""), a.dims)
	e.copyInto(target, a)
	target.items = a.items
	return target
}

func (e *Arrays) stored(a *array) *array {
	if a.view != nil {
		return a
	}
	return e.copied(a)
}

// reusable stores an array whose elements will be read many times, unless they are cheap.
func (e *Arrays) reusable(a *array) *array {
	if a.cost <= 1 || e.domain != nil {
		return a
	}
	return e.stored(a)
}

// prepareCopy gives what copies an array into a view, having read it in full first if they overlap.
func (e *Arrays) prepareCopy(target, a *array) func() {
	written := e.access(target, true)
	overlaps := func(read *array) bool {
		return read.view.buffer == target.view.buffer && !e.Apart(written, e.access(read, false))
	}
	elsewhere := func(read *array) bool {
		return overlaps(read) && (read.view.offset != target.view.offset || !slices.Equal(read.view.strides, target.view.strides))
	}
	if slices.ContainsFunc(a.moved, overlaps) || slices.ContainsFunc(a.aligned, elsewhere) {
		a = e.copied(a)
	}
	return func() { e.copyInto(target, a) }
}

// generated is an array that reads no memory.
func generated(t ir.Type, dims []nest.Reg, at func(index []nest.Reg) nest.Reg) *array {
	return &array{typ: t, dims: dims, at: at}
}

func (e *Arrays) filled(x nest.Reg, dims []nest.Reg) *array {
	a := generated(e.Type(x), dims, func([]nest.Reg) nest.Reg { return x })
	a.flat = func(nest.Reg) nest.Reg { return x }
	return a
}

// remapped reads an array at other indices.
func (e *Arrays) remapped(a *array, dims []nest.Reg, from func(index []nest.Reg) []nest.Reg) *array {
	if a.element {
		e.refuse("it is not elementwise")
	}
	return &array{
		typ: a.typ, dims: dims, moved: slices.Concat(a.aligned, a.moved), cost: a.cost,
		at: func(index []nest.Reg) nest.Reg { return a.at(from(index)) },
	}
}

// broadcast gives the dims of an elementwise result. It speculates that only a size that is always 1 is stretched.
func (e *Arrays) broadcast(x, y []nest.Reg) []nest.Reg {
	if len(x) < len(y) {
		x, y = y, x
	}
	dims, one, grows := slices.Clone(x), e.Int(1), false
	for i, b := range y {
		switch a := &dims[i+len(x)-len(y)]; {
		case *a == b:
		case len(x) > 1 && b == one:
		case len(x) > 1 && *a == one:
			*a, grows = b, true
		case len(x) > 1 && e.conservative():
			single := e.Op(ops.Equal, *a, one)
			e.guard(e.Op(ops.Or, e.Op(ops.Equal, *a, b), e.Op(ops.Or, single, e.Op(ops.Equal, b, one))))
			*a, grows = e.Op(ops.Where, single, b, *a), true
		default:
			e.onFailure("the lengths %s and %s differ", *a, b)
			e.guard(e.Op(ops.Equal, *a, b))
			if e.Depth(b) < e.Depth(*a) {
				*a = b
			}
		}
	}
	if grows {
		e.guardSize(dims)
	}
	return dims
}

// stretched repeats an array over dims that it broadcasts to.
func (e *Arrays) stretched(a *array, dims []nest.Reg) *array {
	skip, one := len(dims)-a.rank(), e.Int(1)
	mayRepeat := func(axis int) bool {
		return len(dims) > 1 && a.dims[axis] != dims[skip+axis] && (a.dims[axis] == one || e.conservative())
	}
	repeats := skip > 0
	for axis := range a.dims {
		repeats = repeats || mayRepeat(axis)
	}
	if !repeats {
		return a.withDims(dims)
	}
	a = e.reusable(a)
	if e.memory.isBeingWritten(a) {
		a = e.copied(a) // or the whole result would have to be
	}
	clamped := make([]bool, a.rank())
	for axis := range clamped {
		clamped[axis] = mayRepeat(axis)
	}
	return e.remapped(a, dims, func(index []nest.Reg) []nest.Reg {
		index = slices.Clone(index[skip:])
		for axis, clamp := range clamped {
			if clamp {
				index[axis] = e.Op(ops.Minimum, index[axis], e.Op(ops.Sub, a.dims[axis], one))
			}
		}
		return index
	})
}

// combined computes each element from those of some arrays with the same dims.
func (e *Arrays) combined(t ir.Type, compute func(values ...nest.Reg) nest.Reg, arrays ...*array) *array {
	result, allFlat := &array{typ: t, dims: arrays[0].dims, cost: 1, mask: arrays[0].mask}, true
	for _, a := range arrays {
		result.aligned, result.moved = union(result.aligned, a.aligned), union(result.moved, a.moved)
		result.cost, result.element, allFlat = min(result.cost+a.cost, mostCost), result.element || a.element, allFlat && a.flat != nil
	}
	// An array that is used twice in an expression is asked twice for the same element.
	var asked []nest.Reg
	var answer nest.Reg
	var where nest.Place
	element := func(key []nest.Reg, of func(*array) nest.Reg) nest.Reg {
		if where != e.Here() || !slices.Equal(key, asked) {
			values := make([]nest.Reg, len(arrays))
			for i, a := range arrays {
				values[i] = of(a)
			}
			asked, answer, where = slices.Clone(key), compute(values...), e.Here()
		}
		return answer
	}
	result.at = func(index []nest.Reg) nest.Reg { return element(index, func(a *array) nest.Reg { return a.at(index) }) }
	if allFlat {
		result.flat = func(i nest.Reg) nest.Reg { return element([]nest.Reg{i}, func(a *array) nest.Reg { return a.flat(i) }) }
	}
	return result
}

func union(x, y []*array) []*array {
	return append(slices.Clip(x), slices.DeleteFunc(slices.Clone(y), func(a *array) bool { return slices.Contains(x, a) })...)
}

func (e *Arrays) converted(a *array, t ir.Type) *array {
	if a.typ == t {
		return a
	}
	result := e.combined(t, func(x ...nest.Reg) nest.Reg { return e.Convert(x[0], t) }, a)
	result.cost--
	return result
}

// mapped applies an operation to arrays of one type and the same dims.
func (e *Arrays) mapped(code ops.Code, arrays ...*array) *array {
	return e.combined(e.row(code).ResultType(arrays[len(arrays)-1].typ), func(x ...nest.Reg) nest.Reg { return e.Op(code, x...) }, arrays...)
}

func areNumeric(args []operand) bool {
	return !slices.ContainsFunc(args, func(x operand) bool { return x.number == nil && x.array == nil })
}

// apply applies a row of the table to numbers and arrays.
func (e *Operators) apply(op *ops.Op, args ...operand) operand {
	e.refuseUnless(len(args) == len(op.Params) && areNumeric(args))
	if op.Formula != nil {
		return e.expand(op.Formula, args)
	}
	if !slices.ContainsFunc(args, operand.isArray) {
		numbers := make([]*number, len(args))
		for i, x := range args {
			numbers[i] = x.number
		}
		return operand{number: e.numbers.onNumbers(op, numbers)}
	}
	if op.Code() == ops.Pow && args[1].number != nil && args[1].number.value == e.Real(2) {
		x := operand{array: e.arrays.inFloats(args[0].array)}
		return e.apply(e.row(ops.Mul), x, x)
	}
	t := e.workingType(op, args)
	mask, dims := e.sharedMask(args), []nest.Reg(nil)
	if op.IntegerDomain() != ops.None && t == ir.I64 {
		args = []operand{args[0], e.inDomain(op, args[1])}
	}
	for _, x := range args {
		if x.array != nil {
			dims = e.arrays.broadcast(dims, x.array.dims)
		}
	}
	arrays := make([]*array, len(args))
	for i, x := range args {
		if x.array != nil {
			arrays[i] = e.arrays.converted(e.arrays.stretched(x.array, dims), op.OperandType(i, t))
		} else {
			arrays[i] = e.arrays.filled(e.numbers.as(x.number, op.OperandType(i, t)), dims)
		}
	}
	result := e.arrays.combined(op.ResultType(t), func(x ...nest.Reg) nest.Reg { return e.Apply(op, x...) }, arrays...)
	result.mask, result.cost = mask, result.cost+int(op.Cost(t))-1
	return operand{array: result}
}

func (e *Arrays) inFloats(a *array) *array {
	if a.typ > ir.I64 {
		return a
	}
	return e.converted(a, e.defaultFloat)
}

func (e *Operators) expand(formula *ops.Formula, args []operand) operand {
	if formula.Op == "" {
		return args[formula.Param]
	}
	operands := make([]operand, len(formula.Args))
	for i, arg := range formula.Args {
		operands[i] = e.expand(arg, args)
	}
	return e.apply(e.graph.Table().Op(formula.Op), operands...)
}

// workingType follows the type rule. With integers, that turns on whether a number is whole, which is speculation.
func (e *Operators) workingType(op *ops.Op, args []operand) ir.Type {
	kinds := make([]ops.Operand, len(args))
	resolve := func() ir.Type {
		t, err := op.Resolve(kinds, e.defaultFloat)
		e.refuseUnless(err == nil && e.graph.CheckType(t) == nil)
		return t
	}
	for i, x := range args {
		if x.array != nil {
			kinds[i].Type = x.array.typ
		} else {
			kinds[i] = ops.Operand{Type: e.Type(x.number.value), Number: !x.number.typed, Whole: !e.Type(x.number.value).IsComplex()}
		}
	}
	for i, x := range args {
		if !kinds[i].Number || kinds[i].Type != ir.F64 || x.number.whole != nil || op.TakesIntegers() {
			continue
		}
		ifWhole := resolve()
		_, constant := e.Constant(x.number.value)
		kinds[i].Whole = false
		if resolve() == ifWhole {
			continue
		}
		kinds[i].Whole = !constant && (e.Depth(x.number.value) == 0) == e.conservative()
		if !kinds[i].Whole {
			e.guard(e.Op(ops.NotEqual, e.Op(ops.Trunc, x.number.value), x.number.value))
		}
	}
	return resolve()
}

// Arrays lowers what is done to arrays as wholes: views, copies, broadcasting and folds.
type Arrays struct {
	*Builder
	numbers *Numbers
	memory  Memory

	probes  []nest.Reg // an index that could be any
	probing bool       // elements are read only to compare their formulas
}

// Memory is told of each use of a buffer, so that it can find the dependences between iterations.
type Memory interface {
	// record gives an access the number by which its loads or stores name it.
	record(access nest.Access) int
	// beforeLoad comes before an element is read.
	beforeLoad(access int, b *buffer, position nest.Reg)
	// beforeStore reports whether the write of an element is to go ahead. One that repeats may meet its own element again.
	beforeStore(access int, b *buffer, position, x nest.Reg, repeats bool) bool
	// overwrites comes once before all the stores of a write.
	overwrites(b *buffer)
	// fillsPrivately says that each iteration of the loops under way fills a scratch buffer for itself.
	fillsPrivately(b *buffer)
	// isBeingWritten reports whether an array is a view of the one that the statement under way assigns to.
	isBeingWritten(a *array) bool
}

// newArrays writes with the builder of the numbers.
func newArrays(numbers *Numbers, memory Memory) *Arrays {
	return &Arrays{Builder: numbers.Builder, numbers: numbers, memory: memory}
}

// Operators applies the elementwise operations, and the other operators, to numbers and arrays alike.
type Operators struct {
	*Builder
	numbers *Numbers
	arrays  *Arrays
}

// newOperators writes with the builder of the arrays.
func newOperators(arrays *Arrays) *Operators {
	return &Operators{Builder: arrays.Builder, numbers: arrays.numbers, arrays: arrays}
}

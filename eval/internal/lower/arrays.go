package lower

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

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
	owner   *activation
	given   bool
	changes bool // a variable of the owner writes it
	exposed bool // a function has borrowed it from the loop's own frame
	writes  int  // that have been lowered
}

// outlasts reports whether the buffer stays as it is for as long as a frame's variables live.
func (b *buffer) outlasts(f *activation) bool {
	return (b.given && !b.changes) || b.owner.depth < f.depth
}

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

func (l *lowerer) newBuffer(t ir.Type, name string) *buffer {
	return &buffer{index: l.Buffer(nest.Buffer{Type: t, Name: name}), owner: l.frame}
}

func (l *lowerer) newScratch(t ir.Type, name string) *buffer {
	return &buffer{index: l.Buffer(nest.Buffer{Type: t, Name: name, Capacity: l.Input(ir.I64, "")}), owner: l.frame}
}

// size multiplies the dims of an array that exists, or has passed checkSize.
func (l *lowerer) size(dims []nest.Reg) nest.Reg {
	size := l.Int(1)
	for _, dim := range slices.Backward(dims) {
		size = l.Op(ops.Mul, dim, size)
		l.Assume(size, 0, largestArray)
	}
	return size
}

// guardSize is for dims that no array had before.
func (l *lowerer) guardSize(dims []nest.Reg) {
	l.refuseUnless(len(dims) > 0 && len(dims) <= ir.MaxRank)
	size := l.Real(1)
	for _, dim := range dims {
		size = l.Op(ops.Mul, size, l.Convert(l.Op(ops.Maximum, dim, l.Int(1)), ir.F64))
	}
	l.guard(l.Op(ops.LessEqual, size, l.Real(largestArray)))
	for _, dim := range dims {
		l.Assume(dim, 0, largestArray)
	}
}

const tooLarge = "an array of %s elements is too large for each iteration to have one"

// placeIn gives the running worker's part of a scratch buffer.
func (l *lowerer) placeIn(b *buffer, dims []nest.Reg) *array {
	scratch, size := &l.Builder.Nest.Buffers[b.index], l.size(dims)
	scratch.Sizes = append(scratch.Sizes, size)
	if l.Depth(size) > 0 {
		l.onFailure(tooLarge, size)
		l.guard(l.Op(ops.LessEqual, size, l.Builder.Nest.Buffers[b.index].Capacity))
	}
	for _, loop := range l.loops {
		loop.private[b.index] = true
	}
	return l.whole(b, l.Op(ops.Mul, l.Worker(), l.Builder.Nest.Buffers[b.index].Capacity), dims, nil)
}

// each writes loops over some dims, and gives the outermost, if there is one.
func (l *lowerer) each(order nest.Order, dims []nest.Reg, body func(index []nest.Reg)) *nest.Stmt {
	if l.domain != nil {
		l.refuse("it is not elementwise")
	}
	if l.style == RaceChecking { // its guards stand inside the loops
		order = nest.InOrder
	}
	index := make([]nest.Reg, len(dims))
	var from func(axis int) *nest.Stmt
	from = func(axis int) *nest.Stmt {
		switch {
		case axis == len(dims):
			body(index)
			return nil
		case dims[axis] == l.Int(1):
			index[axis] = l.Int(0)
			return from(axis + 1)
		}
		return l.Loop(order, l.Int(0), dims[axis], func(loop *nest.Stmt) {
			index[axis] = loop.Dst
			from(axis + 1)
		})
	}
	return from(0)
}

// flatten gives a vector of the elements, if that needs no arithmetic on the index.
func (l *lowerer) flatten(a *array) *array {
	vector := &array{typ: a.typ, dims: []nest.Reg{l.size(a.dims)}, flat: a.flat, aligned: a.aligned, moved: a.moved, cost: a.cost}
	vector.at = func(index []nest.Reg) nest.Reg { return a.flat(index[0]) }
	return vector
}

// copyInto stores an array in a view of the same dims that it does not read out of place.
func (l *lowerer) copyInto(target, a *array) {
	v := target.view
	if from := a.view; from != nil && from.buffer == v.buffer && from.offset == v.offset && slices.Equal(from.strides, v.strides) {
		return
	}
	l.overwrites(v.buffer)
	access := l.noteAccess(target, true)
	if target.flat != nil && a.flat != nil {
		l.each(nest.AnyOrder, []nest.Reg{l.size(target.dims)}, func(index []nest.Reg) {
			l.store(access, v.buffer, touch{position: l.Op(ops.Add, v.offset, index[0]), value: a.flat(index[0])})
		})
		return
	}
	l.each(nest.AnyOrder, target.dims, func(index []nest.Reg) {
		l.store(access, v.buffer, touch{position: l.position(v, index), value: a.at(index)})
	})
}

// copied computes an array into scratch memory.
func (l *lowerer) copied(a *array) *array {
	target := l.placeIn(l.newScratch(a.typ, ""), a.dims)
	l.copyInto(target, a)
	target.items = a.items
	return target
}

func (l *lowerer) stored(a *array) *array {
	if a.view != nil {
		return a
	}
	return l.copied(a)
}

// reusable stores an array whose elements will be read many times, unless they are cheap.
func (l *lowerer) reusable(a *array) *array {
	if a.cost <= 1 || l.domain != nil {
		return a
	}
	return l.stored(a)
}

// prepareCopy gives what copies an array into a view, having read it in full first if they overlap.
func (l *lowerer) prepareCopy(target, a *array) func() {
	written := l.access(target, true)
	overlaps := func(read *array) bool {
		return read.view.buffer == target.view.buffer && !l.Apart(written, l.access(read, false))
	}
	elsewhere := func(read *array) bool {
		return overlaps(read) && (read.view.offset != target.view.offset || !slices.Equal(read.view.strides, target.view.strides))
	}
	if slices.ContainsFunc(a.moved, overlaps) || slices.ContainsFunc(a.aligned, elsewhere) {
		a = l.copied(a)
	}
	return func() { l.copyInto(target, a) }
}

// generated is an array that reads no memory.
func generated(t ir.Type, dims []nest.Reg, at func(index []nest.Reg) nest.Reg) *array {
	return &array{typ: t, dims: dims, at: at}
}

func (l *lowerer) filled(x nest.Reg, dims []nest.Reg) *array {
	a := generated(l.Type(x), dims, func([]nest.Reg) nest.Reg { return x })
	a.flat = func(nest.Reg) nest.Reg { return x }
	return a
}

// remapped reads an array at other indices.
func (l *lowerer) remapped(a *array, dims []nest.Reg, from func(index []nest.Reg) []nest.Reg) *array {
	if a.element {
		l.refuse("it is not elementwise")
	}
	return &array{
		typ: a.typ, dims: dims, moved: slices.Concat(a.aligned, a.moved), cost: a.cost,
		at: func(index []nest.Reg) nest.Reg { return a.at(from(index)) },
	}
}

// broadcast gives the dims of an elementwise result. It speculates that only a size that is always 1 is stretched.
func (l *lowerer) broadcast(x, y []nest.Reg) []nest.Reg {
	if len(x) < len(y) {
		x, y = y, x
	}
	dims, one, grows := slices.Clone(x), l.Int(1), false
	for i, b := range y {
		switch a := &dims[i+len(x)-len(y)]; {
		case *a == b:
		case len(x) > 1 && b == one:
		case len(x) > 1 && *a == one:
			*a, grows = b, true
		case len(x) > 1 && l.conservative():
			single := l.Op(ops.Equal, *a, one)
			l.guard(l.Op(ops.Or, l.Op(ops.Equal, *a, b), l.Op(ops.Or, single, l.Op(ops.Equal, b, one))))
			*a, grows = l.Op(ops.Where, single, b, *a), true
		default:
			l.onFailure("the lengths %s and %s differ", *a, b)
			l.guard(l.Op(ops.Equal, *a, b))
			if l.Depth(b) < l.Depth(*a) {
				*a = b
			}
		}
	}
	if grows {
		l.guardSize(dims)
	}
	return dims
}

// stretched repeats an array over dims that it broadcasts to.
func (l *lowerer) stretched(a *array, dims []nest.Reg) *array {
	skip, one := len(dims)-a.rank(), l.Int(1)
	mayRepeat := func(axis int) bool {
		return len(dims) > 1 && a.dims[axis] != dims[skip+axis] && (a.dims[axis] == one || l.conservative())
	}
	repeats := skip > 0
	for axis := range a.dims {
		repeats = repeats || mayRepeat(axis)
	}
	if !repeats {
		return a.withDims(dims)
	}
	a = l.reusable(a)
	if l.isBeingWritten(a) {
		a = l.copied(a) // or the whole result would have to be
	}
	clamped := make([]bool, a.rank())
	for axis := range clamped {
		clamped[axis] = mayRepeat(axis)
	}
	return l.remapped(a, dims, func(index []nest.Reg) []nest.Reg {
		index = slices.Clone(index[skip:])
		for axis, clamp := range clamped {
			if clamp {
				index[axis] = l.Op(ops.Minimum, index[axis], l.Op(ops.Sub, a.dims[axis], one))
			}
		}
		return index
	})
}

// combined computes each element from those of some arrays with the same dims.
func (l *lowerer) combined(t ir.Type, compute func(values ...nest.Reg) nest.Reg, arrays ...*array) *array {
	result, allFlat := &array{typ: t, dims: arrays[0].dims, cost: 1, mask: arrays[0].mask}, true
	for _, a := range arrays {
		result.aligned, result.moved = union(result.aligned, a.aligned), union(result.moved, a.moved)
		result.cost, result.element, allFlat = min(result.cost+a.cost, mostNodes), result.element || a.element, allFlat && a.flat != nil
	}
	// An array that is used twice in an expression is asked twice for the same element.
	var asked []nest.Reg
	var answer nest.Reg
	var where nest.Place
	element := func(key []nest.Reg, of func(*array) nest.Reg) nest.Reg {
		if where != l.Here() || !slices.Equal(key, asked) {
			values := make([]nest.Reg, len(arrays))
			for i, a := range arrays {
				values[i] = of(a)
			}
			asked, answer, where = slices.Clone(key), compute(values...), l.Here()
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

func (l *lowerer) converted(a *array, t ir.Type) *array {
	if a.typ == t {
		return a
	}
	result := l.combined(t, func(x ...nest.Reg) nest.Reg { return l.Convert(x[0], t) }, a)
	result.cost--
	return result
}

// mapped applies an operation to arrays of one type and the same dims.
func (l *lowerer) mapped(code ops.Code, arrays ...*array) *array {
	return l.combined(l.row(code).ResultType(arrays[len(arrays)-1].typ), func(x ...nest.Reg) nest.Reg { return l.Op(code, x...) }, arrays...)
}

func areNumeric(args []operand) bool {
	return !slices.ContainsFunc(args, func(x operand) bool { return x.number == nil && x.array == nil })
}

// apply applies a row of the table to numbers and arrays.
func (l *lowerer) apply(op *ops.Op, args ...operand) operand {
	l.refuseUnless(len(args) == len(op.Params) && areNumeric(args))
	if op.Formula != nil {
		return l.expand(op.Formula, args)
	}
	if !slices.ContainsFunc(args, operand.isArray) {
		numbers := make([]*number, len(args))
		for i, x := range args {
			numbers[i] = x.number
		}
		return operand{number: l.onNumbers(op, numbers)}
	}
	if op.Code() == ops.Pow && args[1].number != nil && args[1].number.value == l.Real(2) {
		x := operand{array: l.inFloats(args[0].array)}
		return l.apply(l.row(ops.Mul), x, x)
	}
	t := l.workingType(op, args)
	mask, dims := l.sharedMask(args), []nest.Reg(nil)
	if op.IntegerDomain() != ops.None && t == ir.I64 {
		args = []operand{args[0], l.inDomain(op, args[1])}
	}
	for _, x := range args {
		if x.array != nil {
			dims = l.broadcast(dims, x.array.dims)
		}
	}
	arrays := make([]*array, len(args))
	for i, x := range args {
		if x.array != nil {
			arrays[i] = l.converted(l.stretched(x.array, dims), op.OperandType(i, t))
		} else {
			arrays[i] = l.filled(l.as(x.number, op.OperandType(i, t)), dims)
		}
	}
	result := l.combined(op.ResultType(t), func(x ...nest.Reg) nest.Reg { return l.Apply(op, x...) }, arrays...)
	result.mask, result.cost = mask, result.cost+int(op.Cost(t))-1
	return operand{array: result}
}

func (l *lowerer) inFloats(a *array) *array {
	if a.typ > ir.I64 {
		return a
	}
	return l.converted(a, l.defaultFloat)
}

func (l *lowerer) expand(formula *ops.Formula, args []operand) operand {
	if formula.Op == "" {
		return args[formula.Param]
	}
	operands := make([]operand, len(formula.Args))
	for i, arg := range formula.Args {
		operands[i] = l.expand(arg, args)
	}
	return l.apply(l.Graph().Table().Op(formula.Op), operands...)
}

// workingType follows the type rule. With integers, that turns on whether a number is whole, which is speculation.
func (l *lowerer) workingType(op *ops.Op, args []operand) ir.Type {
	kinds := make([]ops.Operand, len(args))
	resolve := func() ir.Type {
		t, err := op.Resolve(kinds, l.defaultFloat)
		l.refuseUnless(err == nil && l.Graph().CheckType(t) == nil)
		return t
	}
	for i, x := range args {
		if x.array != nil {
			kinds[i].Type = x.array.typ
		} else {
			kinds[i] = ops.Operand{Type: l.Type(x.number.value), Number: !x.number.typed, Whole: !l.Type(x.number.value).IsComplex()}
		}
	}
	for i, x := range args {
		if !kinds[i].Number || kinds[i].Type != ir.F64 || x.number.whole != nil || op.TakesIntegers() {
			continue
		}
		ifWhole := resolve()
		_, constant := l.Constant(x.number.value)
		kinds[i].Whole = false
		if resolve() == ifWhole {
			continue
		}
		kinds[i].Whole = !constant && (l.Depth(x.number.value) == 0) == l.conservative()
		if !kinds[i].Whole {
			l.guard(l.Op(ops.NotEqual, l.Op(ops.Trunc, x.number.value), x.number.value))
		}
	}
	return resolve()
}

package autodiff

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file sends the operations on sparse matrices to the functions of std that do them. Their steps are recorded as usual.

// hasSparse reports whether one of the values is a sparse matrix.
func hasSparse(values []value.Value) bool {
	for i := range values {
		if values[i].Kind == value.SparseKind {
			return true
		}
	}
	return false
}

// invokeOnSparse reports false if the built-in has no sparse form. It then takes the matrix as it takes any value, or refuses it.
func (t *Tracer) invokeOnSparse(at *value.CallSite, b *builtin.Builtin, args []value.Value) (result value.Value, done bool) {
	if form := t.ctx.Library.SparseForm(b.Name); form != nil {
		return t.invokeWritten(at, form, args), true
	}
	if b.Op == nil && !b.Converts {
		return result, false
	}
	return t.mapEntries(at.Site, b.Name, args, func(args []value.Value) value.Value { return t.Invoke(at, b, args) })
}

// applyToSparse is for an operator.
func (t *Tracer) applyToSparse(at fault.Site, op *ops.Op, operands []value.Value) value.Value {
	if form := t.ctx.Library.SparseForm(op.Name); form != nil {
		return t.invokeWritten(&value.CallSite{Site: at}, form, slices.Clone(operands))
	}
	if result, done := t.mapEntries(at, op.Name, operands, func(args []value.Value) value.Value { return t.Apply(at, op, args...) }); done {
		return result
	}
	return value.Apply(t.ctx.Device, at, op, operands...) // this fails, with the usual message
}

// mapEntries applies an elementwise operation to one sparse matrix, if its other operands are numbers.
func (t *Tracer) mapEntries(at fault.Site, name string, operands []value.Value, apply func([]value.Value) value.Value) (result value.Value, done bool) {
	matrix := slices.IndexFunc(operands, func(x value.Value) bool { return x.Kind == value.SparseKind })
	for i, x := range operands {
		if i != matrix && !x.Primal().Settled().IsScalar() {
			return result, false
		}
	}
	applyTo := func(x value.Value) value.Value {
		return apply(slices.Replace(slices.Clone(operands), matrix, matrix+1, x)).Settled()
	}
	e, data := Emitter{t, at}, operands[matrix].Sparse().Field("data")
	atZero := applyTo(e.Zeros(Spec{Type: SpecOf(data).Type, Sizes: []int{1}}))
	return e.Builtin("_with_mapped_data", operands[matrix], applyTo(data), atZero, value.Text(name)), true
}

// readSparse gives a slice to std as a list of its start, step and count, or as None if it takes all.
func (t *Tracer) readSparse(a value.Value, part *value.Part) value.Value {
	if len(part.Subscripts) > 2 {
		part.At.Fail("%d subscripts for %s, which has 2 dimensions", len(part.Subscripts), a.Describe())
	}
	args := []value.Value{a}
	for axis, x := range part.Subscripts {
		x = x.Plain()
		switch x.Kind {
		case value.TupleKind:
			bounds, length := x.Tuple(), a.Sparse().Sizes()[axis]
			r := value.SliceRange(part.At, bounds[0], bounds[1], bounds[2], length)
			x = builtin.ListOfNumbers([]int{r.Start, r.Step, r.Count})
			if r.Count == length && r.Step == 1 {
				x = value.None()
			}
		case value.NumberKind, value.ArrayKind:
		default:
			part.At.Fail("a sparse matrix is indexed by numbers, slices, masks and vectors of indices, not by %s", x.Describe())
		}
		args = append(args, x)
	}
	return Emitter{t, part.At}.Builtin("_part_of_sparse", args...)
}

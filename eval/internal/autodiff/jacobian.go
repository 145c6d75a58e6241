package autodiff

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// jacobian gives, for each input, an array with the axes of the result and then those of the input.
// It takes one pass for each element of the result or for each of the inputs, whichever are fewer.
func (d *differentiation) jacobian() []value.Value {
	out, elements := SpecOf(d.result), 0
	for _, in := range d.inputs {
		elements += in.Size()
	}
	switch {
	case !d.tape.has(d.result) || out.Size() == 0:
		blocks := make([]value.Value, len(d.inputs))
		for i, in := range d.inputs {
			blocks[i] = d.stacked(nil, out, in)
		}
		return blocks
	case out.Size() <= elements || slices.ContainsFunc(d.inputs, func(in Spec) bool { return in.Type.IsComplex() }):
		return d.reverseMode(out)
	}
	return d.forwardMode(out)
}

// basisVector is 1 in one element, and a structural zero in all others.
func (e Emitter) basisVector(spec Spec, element int) cotangent {
	if spec.Rank() == 0 {
		return cotangent{value: number(1)}
	}
	return cotangent{value: e.Recast(e.Op(ops.Equal, e.Arange(0, spec.Sizes...), number(element)), spec), hasStructuralZeros: true}
}

func (d *differentiation) reverseMode(out Spec) []value.Value {
	rows := make([][]value.Value, len(d.inputs))
	for i := range out.Size() {
		for k, row := range d.backward(d.at, d.tape, len(d.inputs), []seed{{d.result, d.basisVector(out, i)}}, false) {
			rows[k] = append(rows[k], row)
		}
	}
	blocks := make([]value.Value, len(d.inputs))
	for k, in := range d.inputs {
		blocks[k] = d.stacked(rows[k], out, in)
	}
	return blocks
}

// forwardMode gives the Jacobian a column at a time, and needs no rules of its own. The backward pass is linear in its
// seed, so it is recorded on a second tape, and a backward pass over that one is a Jacobian-vector product.
func (d *differentiation) forwardMode(out Spec) []value.Value {
	transpose := &tape{onlyTransposed: true}
	defer transpose.releaseFrom(0)
	var inputCotangents []value.Value
	d.recording(transpose, func() {
		// The second tape reuses the level of the first, so no value that is traced on the first may be used here.
		start := seed{d.result, cotangent{value: transpose.record(d.at, d.Zeros(out), nil)}}
		inputCotangents = d.backward(d.at, d.tape, len(d.inputs), []seed{start}, true)
	})
	blocks := make([]value.Value, len(d.inputs))
	for k, in := range d.inputs {
		scaledColumns := func(scale value.Value) value.Value {
			columns := make([]value.Value, in.Size())
			for j := range columns {
				start := seed{inputCotangents[k], cotangent{value: d.Mul(d.basisVector(in, j).value, scale), hasStructuralZeros: true}}
				columns[j] = d.backward(d.at, transpose, 1, []seed{start}, false)[0]
			}
			return d.stacked(columns, in, out)
		}
		transposed := scaledColumns(number(1))
		if d.tape.mayOverflow {
			transposed = d.withoutOverflow(transposed, scaledColumns)
		}
		axes := graph.Axes(in.Rank() + out.Rank())
		blocks[k] = d.Permute(transposed, slices.Concat(axes[in.Rank():], axes[:in.Rank()]))
	}
	return blocks
}

// withoutOverflow repairs the elements of result, which is linear(1), that are not finite. In forward mode the tangent of a
// value that nearly overflows can overflow itself, though a later operation would make it small, as in 1 / (1 + exp(-k * x)).
// Such elements are computed again from a small seed.
func (e Emitter) withoutOverflow(result value.Value, linear func(scale value.Value) value.Value) value.Value {
	finite := e.Op(ops.IsFinite, result)
	if e.All(finite) {
		return result
	}
	const small = 0x1p-60 // a power of two, so that scaling is exact
	return e.Where(finite, result, e.Div(linear(value.Number(small)), value.Number(small)))
}

// stacked joins parts of shape inner, one for each element of outer, into one array. With no parts it is zero.
func (d *differentiation) stacked(parts []value.Value, outer, inner Spec) value.Value {
	whole := Spec{inner.Type, slices.Concat(outer.Sizes, inner.Sizes)}
	if inner.Rank() == 0 {
		whole.Type = outer.Type
		if inner.Type.IsComplex() {
			whole.Type = outer.Type.Complex()
		}
	}
	switch {
	case whole.Rank() > ir.MaxRank:
		d.at.Fail("%s: the result would have %d dimensions, and an array has at most %d", d.name, whole.Rank(), ir.MaxRank)
	case len(parts) == 0:
		return d.Zeros(whole)
	case outer.Rank() == 0:
		return parts[0]
	}
	for i, part := range parts {
		parts[i] = part.Settled()
		if inner.Rank() == 0 { // brackets would round to the default type
			parts[i] = d.Recast(parts[i], Spec{whole.Type, []int{1}})
		}
	}
	return d.Reshape(d.ArrayOf(d.at, []int{len(parts)}, parts), whole.Sizes...)
}

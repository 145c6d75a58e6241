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
	out, elements := specOf(d.result), 0
	for _, in := range d.inputs {
		elements += in.size()
	}
	switch {
	case !d.tape.has(d.result) || out.size() == 0:
		blocks := make([]value.Value, len(d.inputs))
		for i, in := range d.inputs {
			blocks[i] = d.stacked(nil, out, in)
		}
		return blocks
	case out.size() <= elements:
		return d.reverseMode(out)
	}
	return d.forwardMode(out)
}

// basisVector is 1 in one element, and a structural zero in all others.
func (e emitter) basisVector(spec arraySpec, element int) cotangent {
	if spec.rank() == 0 {
		return cotangent{value: number(1)}
	}
	return cotangent{value: e.recast(e.op(ops.Equal, e.arange(0, spec.sizes...), number(element)), spec), hasStructuralZeros: true}
}

func (d *differentiation) reverseMode(out arraySpec) []value.Value {
	rows := make([][]value.Value, len(d.inputs))
	for i := range out.size() {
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
func (d *differentiation) forwardMode(out arraySpec) []value.Value {
	transpose := &tape{onlyTransposed: true}
	defer transpose.releaseFrom(0)
	var inputCotangents []value.Value
	d.recording(transpose, func() {
		// The second tape reuses the level of the first, so no value that is traced on the first may be used here.
		start := seed{d.result, cotangent{value: transpose.record(d.at, d.zeros(out), nil)}}
		inputCotangents = d.backward(d.at, d.tape, len(d.inputs), []seed{start}, true)
	})
	blocks := make([]value.Value, len(d.inputs))
	for k, in := range d.inputs {
		scaledColumns := func(scale value.Value) value.Value {
			columns := make([]value.Value, in.size())
			for j := range columns {
				start := seed{inputCotangents[k], cotangent{value: d.mul(d.basisVector(in, j).value, scale), hasStructuralZeros: true}}
				columns[j] = d.backward(d.at, transpose, 1, []seed{start}, false)[0]
			}
			return d.stacked(columns, in, out)
		}
		transposed := scaledColumns(number(1))
		if d.tape.mayOverflow {
			transposed = d.withoutOverflow(transposed, scaledColumns)
		}
		axes := graph.Axes(in.rank() + out.rank())
		blocks[k] = d.permute(transposed, slices.Concat(axes[in.rank():], axes[:in.rank()]))
	}
	return blocks
}

// withoutOverflow repairs the elements of result, which is linear(1), that are not finite. In forward mode the tangent of a
// value that nearly overflows can overflow itself, though a later operation would make it small, as in 1 / (1 + exp(-k * x)).
// Such elements are computed again from a small seed.
func (e emitter) withoutOverflow(result value.Value, linear func(scale value.Value) value.Value) value.Value {
	finite := e.op(ops.IsFinite, result)
	if e.all(finite) {
		return result
	}
	const small = 0x1p-60 // a power of two, so that scaling is exact
	return e.where(finite, result, e.div(linear(value.Number(small)), value.Number(small)))
}

// stacked joins parts of shape inner, one for each element of outer, into one array. With no parts it is zero.
func (d *differentiation) stacked(parts []value.Value, outer, inner arraySpec) value.Value {
	whole := arraySpec{inner.typ, slices.Concat(outer.sizes, inner.sizes)}
	if inner.rank() == 0 {
		whole.typ = outer.typ
	}
	switch {
	case whole.rank() > ir.MaxRank:
		d.at.Fail("%s: the result would have %d dimensions, and an array has at most %d", d.name, whole.rank(), ir.MaxRank)
	case len(parts) == 0:
		return d.zeros(whole)
	case outer.rank() == 0:
		return parts[0]
	}
	for i, part := range parts {
		parts[i] = part.Settled()
		if inner.rank() == 0 { // brackets would round to the default type
			parts[i] = d.recast(parts[i], arraySpec{whole.typ, []int{1}})
		}
	}
	return d.reshape(d.ArrayOf(d.at, []int{len(parts)}, parts), whole.sizes...)
}

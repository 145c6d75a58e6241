package lower

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// headroom is a power of two above the length of any array. If every term times this is finite, no sum of the terms overflows.
const headroom = 1 << 42

// guardsSum reports whether the code must deoptimise at large terms. Whether a partial sum overflows depends on the order and
// the precision of the additions, and those of compiled code are not the interpreter's. A kernel has no steps to agree with.
func (e *Operators) guardsSum(terms *array) bool { return terms.typ > ir.I64 && !e.inKernel }

// guardedSum adds the terms that x gives, and deoptimises if a partial sum could overflow. The terms must be linear in x.
func (e *Operators) guardedSum(x *array, termsOf func(x *array) *array, add func(terms *array) operand) operand {
	if !e.guardsSum(x) || e.conservative() {
		return add(e.guardedTerms(termsOf(x)))
	}
	// A test of each term would keep the loop from using vector instructions. Scaling is exact, and makes a large term infinite.
	scaledBy := func(factor float64, a *array) *array {
		return e.arrays.combined(a.typ, func(v ...nest.Reg) nest.Reg { return e.scaled(v[0], factor) }, a)
	}
	sum := add(termsOf(scaledBy(headroom, x)))
	if sum.array != nil {
		e.guard(e.Op(ops.IsFinite, e.arrays.total(ops.Add, sum.array)))
		return operand{array: scaledBy(1.0/headroom, sum.array)}
	}
	total := e.numbers.as(sum.number, x.typ)
	e.guard(e.Op(ops.IsFinite, total))
	return operand{number: e.numbers.elementNumber(e.scaled(total, 1.0/headroom))}
}

// guardedTerms is the guard as a pass of its own. It lets infinite terms and NaN through, which give the same in any order.
func (e *Operators) guardedTerms(terms *array) *array {
	if !e.guardsSum(terms) {
		return terms
	}
	terms = e.arrays.reusable(e.arrays.unmasked(ops.Add, terms))
	part := terms.typ.Real()
	finiteSize := func(x nest.Reg) nest.Reg {
		size := e.Op(ops.Abs, x)
		return e.Op(ops.Where, e.Op(ops.Less, size, e.Convert(e.Real(math.Inf(1)), part)), size, e.Scalar(part, ir.Scalar{}))
	}
	sizes := e.arrays.combined(part, func(x ...nest.Reg) nest.Reg {
		if terms.typ.IsComplex() {
			return e.Op(ops.Add, finiteSize(e.Op(ops.Real, x[0])), finiteSize(e.Op(ops.Imag, x[0])))
		}
		return finiteSize(x[0])
	}, terms)
	e.guard(e.Op(ops.IsFinite, e.scaled(e.arrays.total(ops.Add, sizes), 2))) // twice, to leave room for rounding
	return terms
}

func (e *Operators) scaled(x nest.Reg, factor float64) nest.Reg {
	return e.Op(ops.Mul, x, e.Convert(e.Real(factor), e.Type(x)))
}

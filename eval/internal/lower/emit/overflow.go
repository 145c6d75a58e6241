package emit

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
func (e *Operators) guardsSum(terms *Array) bool { return terms.Type > ir.I64 && !e.InKernel }

// GuardedSum adds the terms that x gives, and deoptimises if a partial sum could overflow. The terms must be linear in x.
func (e *Operators) GuardedSum(x *Array, termsOf func(x *Array) *Array, add func(terms *Array) Operand) Operand {
	if !e.guardsSum(x) || e.Conservative() {
		return add(e.GuardedTerms(termsOf(x)))
	}
	// A test of each term would keep the loop from using vector instructions. Scaling is exact, and makes a large term infinite.
	scaledBy := func(factor float64, a *Array) *Array {
		return e.arrays.Combined(a.Type, func(v ...nest.Reg) nest.Reg { return e.scaled(v[0], factor) }, a)
	}
	sum := add(termsOf(scaledBy(headroom, x)))
	if sum.Array != nil {
		e.Guard(e.Op(ops.IsFinite, e.arrays.Total(ops.Add, sum.Array)))
		return Operand{Array: scaledBy(1.0/headroom, sum.Array)}
	}
	total := e.numbers.As(sum.Number, x.Type)
	e.Guard(e.Op(ops.IsFinite, total))
	return Operand{Number: e.numbers.ElementNumber(e.scaled(total, 1.0/headroom))}
}

// GuardedTerms is the guard as a pass of its own. It lets infinite terms and NaN through, which give the same in any order.
func (e *Operators) GuardedTerms(terms *Array) *Array {
	if !e.guardsSum(terms) {
		return terms
	}
	terms = e.arrays.Reusable(e.arrays.Unmasked(ops.Add, terms))
	part := terms.Type.Real()
	finiteSize := func(x nest.Reg) nest.Reg {
		size := e.Op(ops.Abs, x)
		return e.Op(ops.Where, e.Op(ops.Less, size, e.Convert(e.Real(math.Inf(1)), part)), size, e.Scalar(part, ir.Scalar{}))
	}
	sizes := e.arrays.Combined(part, func(x ...nest.Reg) nest.Reg {
		if terms.Type.IsComplex() {
			return e.Op(ops.Add, finiteSize(e.Op(ops.Real, x[0])), finiteSize(e.Op(ops.Imag, x[0])))
		}
		return finiteSize(x[0])
	}, terms)
	e.Guard(e.Op(ops.IsFinite, e.scaled(e.arrays.Total(ops.Add, sizes), 2))) // twice, to leave room for rounding
	return terms
}

func (e *Operators) scaled(x nest.Reg, factor float64) nest.Reg {
	return e.Op(ops.Mul, x, e.Convert(e.Real(factor), e.Type(x)))
}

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
func (l *lowerer) guardsSum(terms *array) bool { return terms.typ > ir.I64 && l.kernel == nil }

// guardedSum adds the terms that x gives, and deoptimises if a partial sum could overflow. The terms must be linear in x.
func (l *lowerer) guardedSum(x *array, termsOf func(x *array) *array, add func(terms *array) operand) operand {
	if !l.guardsSum(x) || l.conservative() {
		return add(l.guardedTerms(termsOf(x)))
	}
	// A test of each term would keep the loop from using vector instructions. Scaling is exact, and makes a large term infinite.
	scaledBy := func(factor float64, a *array) *array {
		return l.combined(a.typ, func(v ...nest.Reg) nest.Reg { return l.scaled(v[0], factor) }, a)
	}
	sum := add(termsOf(scaledBy(headroom, x)))
	if sum.array != nil {
		l.guard(l.Op(ops.IsFinite, l.total(ops.Add, sum.array)))
		return operand{array: scaledBy(1.0/headroom, sum.array)}
	}
	total := l.as(sum.number, x.typ)
	l.guard(l.Op(ops.IsFinite, total))
	return operand{number: l.elementNumber(l.scaled(total, 1.0/headroom))}
}

// guardedTerms is the guard as a pass of its own. It lets infinite terms and NaN through, which give the same in any order.
func (l *lowerer) guardedTerms(terms *array) *array {
	if !l.guardsSum(terms) {
		return terms
	}
	terms = l.reusable(l.unmasked(ops.Add, terms))
	part := terms.typ.Real()
	finiteSize := func(x nest.Reg) nest.Reg {
		size := l.Op(ops.Abs, x)
		return l.Op(ops.Where, l.Op(ops.Less, size, l.Convert(l.Real(math.Inf(1)), part)), size, l.Scalar(part, ir.Scalar{}))
	}
	sizes := l.combined(part, func(x ...nest.Reg) nest.Reg {
		if terms.typ.IsComplex() {
			return l.Op(ops.Add, finiteSize(l.Op(ops.Real, x[0])), finiteSize(l.Op(ops.Imag, x[0])))
		}
		return finiteSize(x[0])
	}, terms)
	l.guard(l.Op(ops.IsFinite, l.scaled(l.total(ops.Add, sizes), 2))) // twice, to leave room for rounding
	return terms
}

func (l *lowerer) scaled(x nest.Reg, factor float64) nest.Reg {
	return l.Op(ops.Mul, x, l.Convert(l.Real(factor), l.Type(x)))
}

package gpu

import (
	"fmt"

	"github.com/clrepl/clrepl/internal/ir"
)

// Reduction says what a reduction covers. It gives a number if no axis is left.
type Reduction struct {
	Axis    int // from 0, or AllAxes
	SkipNaN bool
}

// count is the number of elements that go into each result.
func (r Reduction) count(a *Array) (int64, error) {
	if r.Axis == AllAxes {
		return a.size(), nil
	}
	if r.Axis < 0 || r.Axis >= a.rank {
		return 0, fmt.Errorf("there is no axis %d in shape %s", r.Axis, a.shape)
	}
	return a.dims[r.Axis], nil
}

// Sum adds the elements; bools are counted.
func (a *Array) Sum(r Reduction) (Value, error) {
	if _, err := r.count(a); err != nil {
		return Value{}, err
	}
	a, err := a.dev.recast(a, max(a.typ, ir.I64), a.shape)
	if err != nil {
		return Value{}, err
	}
	return settled(a.dev.fold("add", a, r.Axis))
}

// Mean is the sum over the count.
func (a *Array) Mean(r Reduction) (Value, error) {
	n, err := r.count(a)
	if err != nil {
		return Value{}, err
	}
	c := calc{dev: a.dev}
	if a.typ == ir.I64 {
		if a, err = a.dev.asFloat(a); err != nil {
			return Value{}, err
		}
	}
	sum, err := a.Sum(r)
	if err != nil {
		return Value{}, err
	}
	return c.op("div", sum, Real(float64(n))), c.err
}

// Min is the least element.
func (a *Array) Min(r Reduction) (Value, error) { return a.extreme("minimum", r) }

// Max is the greatest element.
func (a *Array) Max(r Reduction) (Value, error) { return a.extreme("maximum", r) }

func (a *Array) extreme(name string, r Reduction) (Value, error) {
	n, err := r.count(a)
	switch {
	case err != nil:
		return Value{}, err
	case n == 0:
		return Value{}, fmt.Errorf("an empty array has no %s", name)
	case a.typ.IsComplex():
		return Value{}, fmt.Errorf("complex values (%s) have no %s; use abs(z) or real(z)", a.typ, name)
	}
	return settled(a.dev.fold(name, a, r.Axis))
}

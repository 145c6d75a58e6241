package gpu

import (
	"bytes"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/opencl"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// hostArray is an array on the host.
type hostArray struct {
	typ  ir.Type
	data []byte
}

func hostArrayOf(t ir.Type, values []complex128) hostArray {
	c := hostArray{typ: t}
	for _, value := range values {
		element := ir.NewScalar(t, value)
		c.data = append(c.data, element.Bytes(t)...)
	}
	return c
}

func (c hostArray) len() int { return len(c.data) / c.typ.Size() }

func (c hostArray) element(i int) (element ir.Scalar) {
	copy(element.Bytes(c.typ), c.data[i*c.typ.Size():])
	return element
}

func (c hostArray) at(i int) complex128 { return c.element(i).Value(c.typ) }

// hostOperands are x, y and z. A row takes as many as it has parameters.
type hostOperands [3]hostArray

func (o hostOperands) at(op *ops.Op, i int) []complex128 {
	values := make([]complex128, len(op.Params))
	for k := range values {
		values[k] = o[k].at(i)
	}
	return values
}

// typesOf lists the types from the given one on that a device has.
func typesOf(dev *graph.Device, first ir.Type) (types []ir.Type) {
	for t := first; t < ir.TypeCount; t++ {
		if dev.Info().Doubles || !t.IsDouble() {
			types = append(types, t)
		}
	}
	return types
}

// alsoFlushing runs a test on each engine with its types from i64 on, and as on a device that flushes subnormals, which OpenCL allows for f32.
func alsoFlushing(t *testing.T, test func(t *testing.T, dev *graph.Device, types []ir.Type)) {
	gputest.EachEngine(t, func(t *testing.T, dev *graph.Device) { test(t, dev, typesOf(dev, ir.I64)) })
	t.Run("opencl flushing", func(t *testing.T) {
		test(t, gputest.OpenCL(t, opencl.Options{FlushSubnormals: true}), []ir.Type{ir.I64, ir.F32, ir.C64})
	})
}

// mayFlush reports whether the device may lose a part of one of these operands or results. Near the subnormal numbers, a step on the way can be one.
func mayFlush(dev *graph.Device, t ir.Type, values ...complex128) bool {
	const leastSafe = 0x1p-102
	isTiny := func(x float64) bool { return x != 0 && math.Abs(x) < leastSafe }
	return dev.Info().FlushesSubnormals && !t.IsDouble() &&
		slices.ContainsFunc(values, func(z complex128) bool { return isTiny(real(z)) || isTiny(imag(z)) })
}

// applyEveryRow gives the results of each row that takes the operands' type. All its callers
// share the same few kernels. Integers and bools leave out the rows that only convert them to floats.
func applyEveryRow(dev *graph.Device, operands hostOperands) map[string]hostArray {
	defer dev.ReleaseSince(dev.Checkpoint())
	var values [3]graph.Value
	for k, c := range operands {
		values[k] = graph.Of(gputest.Must(dev.Upload(c.typ, []int{c.len()}, bytes.NewReader(c.data))))
	}
	condition := graph.Of(gputest.Apply(dev, ops.NotEqual, values[0], values[2]))

	var names []string
	var arrays []*graph.Array
	for _, op := range dev.Table().Ops() {
		args := values
		if op.Name == "where" {
			args[0] = condition
		}
		result, err := dev.Apply(&op, args[:len(op.Params)]...)
		if err == nil && (operands[0].typ > ir.I64 || result.Array.Type() <= ir.I64) {
			names, arrays = append(names, op.Name), append(arrays, result.Array)
		}
	}
	if err := dev.Sync(arrays...); err != nil {
		panic(err)
	}
	results := map[string]hostArray{}
	for i, a := range arrays {
		results[names[i]] = hostArray{a.Type(), gputest.Must(a.Peek())}
	}
	return results
}

// complexULP bounds the error of every complex form.
const complexULP = 16

// allowedULP is the bound that docs/accuracy.md states for a row at these operands.
func allowedULP(op *ops.Op, t ir.Type, operands []complex128) float64 {
	switch {
	case !t.IsComplex():
		return float64(op.ULP)
	case op.Name == "pow":
		return complexULP * max(1, cmplx.Abs(operands[1])*(math.Abs(math.Log(largerPart(operands[0])))+math.Pi))
	case op.Name == "exp2" || op.Name == "exp10":
		return complexULP * max(1, math.Abs(imag(operands[0]))*spacing(t, 1))
	}
	return complexULP
}

func largerPart(z complex128) float64 { return max(math.Abs(real(z)), math.Abs(imag(z))) }

// partsCancel reports whether a row's complex error is measured against the larger part of the result.
func partsCancel(op *ops.Op) bool {
	return slices.Contains(strings.Fields("div normalize pow logn expm1 exp2 exp10 fma inv_sqrt inv_cbrt "+
		"cot sec csc coth sech csch asec acsc asech acsch"), op.Name)
}

// errorULP is the distance from got to want, in units of the last place of each part of want, or
// of the larger scale that docs/accuracy.md states.
func errorULP(op *ops.Op, t ir.Type, operands []complex128, got, want complex128) float64 {
	least := 0.0
	switch {
	case op.Name == "lgamma" && real(operands[0]) < 0:
		least = 16
	case op.Name == "pow" && t.IsComplex() && cmplx.IsInf(got) && cmplx.IsInf(want):
		return 0 // a power that overflows has no direction to speak of
	case t.IsComplex() && partsCancel(op):
		least = largerPart(want)
	}
	part := func(got, want float64) float64 {
		switch {
		case got == want || math.IsNaN(got) && math.IsNaN(want):
			return 0
		case math.IsNaN(got) || math.IsNaN(want):
			return math.Inf(1)
		}
		got, want = withinRange(t, got), withinRange(t, want)
		return math.Abs(got-want) / spacing(t, withinRange(t, max(math.Abs(want), least)))
	}
	return max(part(real(got), real(want)), part(imag(got), imag(want)))
}

// withinRange counts an infinity as the largest number, so that rounding may overflow.
func withinRange(t ir.Type, x float64) float64 {
	largest := math.MaxFloat64
	if !t.IsDouble() {
		largest = math.MaxFloat32
	}
	return max(-largest, min(x, largest))
}

// spacing is the unit in the last place of x.
func spacing(t ir.Type, x float64) float64 {
	digits, least := 53, math.SmallestNonzeroFloat64
	if !t.IsDouble() {
		digits, least = 24, math.SmallestNonzeroFloat32
	}
	if x == 0 || math.IsNaN(x) {
		return least
	}
	_, exponent := math.Frexp(x)
	return max(math.Ldexp(1, exponent-digits), least)
}

// identical is equality that tells the zeros apart, and takes all NaNs as one.
func identical(a, b complex128) bool {
	part := func(a, b float64) bool {
		return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
	}
	return part(real(a), real(b)) && part(imag(a), imag(b))
}

// hasNoDigits reports whether a bound is so wide that even overflow is a matter of rounding.
func hasNoDigits(t ir.Type, allowed float64) bool { return !(allowed*spacing(t, 1) < 0.1) }

// shownFailures keeps one broken row from burying the others.
const shownFailures = 3

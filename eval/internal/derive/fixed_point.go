package derive

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// fixedPoint is the buffers in which a device's items add up a cotangent. Their order is up to the device, and only
// integers give the same sum in any order. So the items run twice: to find the largest term of each element, and then
// to add the terms as multiples of a fraction of that.
type fixedPoint struct {
	largest int
	limbs   int // two integers for each real part
	length  nest.Reg
}

// A term's first limb counts 2^-limbBits of the largest term, and its second 2^-limbBits of that. An integer then has
// room for 2^32 terms.
const limbBits = 30

func partsOf(t ir.Type) []ops.Code {
	if t.IsComplex() {
		return []ops.Code{ops.Real, ops.Imag}
	}
	return []ops.Code{ops.Real}
}

func (w *sweeps) fixedPointOf(buffer int) fixedPoint {
	if _, known := w.sums[buffer]; !known {
		length, limbs := w.Input(ir.I64, ""), w.Input(ir.I64, "")
		sums := func(t ir.Type, capacity nest.Reg) int {
			return w.Buffer(nest.Buffer{Type: t, Name: "sums", Capacity: capacity, Shared: true, Zeroed: true, Kept: true})
		}
		w.sums[buffer] = fixedPoint{sums(ir.F64, length), sums(ir.I64, limbs), length}
		w.result.sums = append(w.result.sums, w.sums[buffer].largest, w.sums[buffer].limbs)
		w.result.multiples = append(w.result.multiples, multiple{length, buffer, 1}, multiple{limbs, buffer, int64(2 * len(partsOf(w.source.Buffers[buffer].Type)))})
	}
	return w.sums[buffer]
}

func (w *sweeps) limbAt(position nest.Reg, parts, part, limb int) nest.Reg {
	return w.Op(ops.Add, w.Op(ops.Mul, position, w.Int(int64(2*parts))), w.Int(int64(2*part+limb)))
}

func (w *sweeps) addInFixedPoint(buffer int, position, g nest.Reg) {
	sums, parts, unit := w.fixedPointOf(buffer), partsOf(w.Type(g)), w.Real(1<<limbBits)
	g = w.Convert(g, ir.Promote(w.Type(g), ir.F64))
	largest := w.Load(sums.largest, position)
	w.If(w.result.Measures, func() {
		// What it has read may be out of date, but is never too large.
		size := w.Op(ops.Abs, g)
		w.If(w.Op(ops.LessEqual, size, largest), func() {}, func() { w.Accumulate(ops.Maximum, sums.largest, position, size, w.Real(0)) })
	}, func() {
		for i, part := range parts {
			scaled := w.Op(ops.Mul, w.Op(ops.Where, w.chain.isZero(g), w.Real(0), w.Op(ops.Div, w.Op(part, g), largest)), unit)
			high := w.Op(ops.Round, scaled)
			for limb, x := range []nest.Reg{high, w.Op(ops.Round, w.Op(ops.Mul, w.Op(ops.Sub, scaled, high), unit))} {
				w.Accumulate(ops.Add, sums.limbs, w.limbAt(position, len(parts), i, limb), w.Convert(x, ir.I64), w.Int(0))
			}
		}
	})
}

func (w *sweeps) addFixedPointSums(buffer int) {
	sums, t, unit := w.sums[buffer], w.source.Buffers[buffer].Type, w.Real(1<<limbBits)
	w.Loop(nest.AnyOrder, w.Int(0), sums.length, func(pass *nest.Stmt) {
		largest, parts := w.Load(sums.largest, pass.Dst), make([]nest.Reg, len(partsOf(t)))
		for i := range parts {
			limb := func(which int) nest.Reg {
				return w.Convert(w.Load(sums.limbs, w.limbAt(pass.Dst, len(parts), i, which)), ir.F64)
			}
			sum := w.Op(ops.Mul, w.Op(ops.Div, w.Op(ops.Add, limb(0), w.Op(ops.Div, limb(1), unit)), unit), largest)
			parts[i] = w.Op(ops.Where, w.Op(ops.IsFinite, largest), sum, w.Real(math.NaN()))
		}
		if t.IsComplex() {
			parts[0] = w.Op(ops.Complex, parts...)
		}
		w.addAt(w.buffers[buffer], pass.Dst, w.Convert(parts[0], t))
	})
}

package dsp

import (
	"fmt"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

const (
	// Filters up to these lengths are summed directly, which is then faster than three transforms.
	// Real floats have the fastest multiply-add.
	shortRealFilter, shortFilter = 256, 64
	// blockPerTap is how many times longer than the filter a transformed block is, at least. The
	// overlap of the blocks is then a quarter or less.
	blockPerTap = 4
	// exactEnergy bounds the product of the operands' sums of squares. An f64 convolution of up to
	// 2^32 elements by FFT is off by less than 2^-44 of its root, so below it rounding finds the integers.
	exactEnergy = 1 << 84
)

// Convolve is the convolution of two vectors, with NumPy's modes: "full" is every sum, "same" the
// middle ones, as many as the longer has elements, and "valid" those that use all of the shorter.
// It also takes two matrices, and "same" is then the shape of the first.
//
// The method "direct" adds up the products, "fft" multiplies transforms, and "auto"
// takes the faster. Where transforms would spread a NaN or round an integer, it adds directly all the same.
func Convolve(a, b *graph.Array, mode, method string) (*graph.Array, error) {
	if method != "auto" && method != "direct" && method != "fft" {
		return nil, fmt.Errorf(`method must be "auto", "direct" or "fft", not %q`, method)
	}
	if a.Rank() > 2 || a.Rank() != b.Rank() || a.Shape().Size() == 0 || b.Shape().Size() == 0 {
		return nil, fmt.Errorf("wanted two vectors or two matrices, of at least one element, found shapes %s and %s", a.Shape(), b.Shape())
	}
	if a.Rank() == 2 {
		return convolveMatrices(a, b, mode, method)
	}
	if a.Shape().Size() < b.Shape().Size() {
		a, b = b, a
	}
	part, err := convolutionPart(mode, a.Shape().Size(), b.Shape().Size())
	if err != nil {
		return nil, err
	}
	d, t := a.Device(), max(ir.Promote(a.Type(), b.Type()), ir.I64)
	c, checkpoint := newBuilder(d), d.Checkpoint()
	signal, filter := c.Dense(c.Array(graph.Of(a), t)), c.Dense(c.Array(graph.Of(b), t))
	long := b.Shape().Size() > shortRealFilter || (b.Shape().Size() > shortFilter && !t.IsFloat())
	if (method == "fft" || (method == "auto" && long)) && c.transformIsExact(signal, filter) {
		attempt := d.Checkpoint()
		// One NaN, infinity or overflow spoils a whole block, where the direct sums keep it to its own results.
		if result := c.overlapSave(signal, filter, t, part); c.AllTrue(c.Op(ops.IsFinite, result)) {
			return c.KeepOnly(checkpoint, c.withoutNoise(c.Array(result, t), signal, filter, part)).Array, c.Err
		}
		d.ReleaseSince(attempt)
	}
	return c.KeepOnly(checkpoint, c.convolveDirectly(signal, filter, part)).Array, c.Err
}

// convolutionPart is the results that a mode keeps.
func convolutionPart(mode string, length, taps int64) (ir.Convolution, error) {
	part := ir.Convolution{Length: length, Taps: taps}
	switch mode {
	case "full":
		part.Count = length + taps - 1
	case "same":
		part.First, part.Count = (taps-1)/2, length
	case "valid":
		part.First, part.Count = taps-1, length-taps+1
	default:
		return part, fmt.Errorf(`mode must be "full", "same" or "valid", not %q`, mode)
	}
	return part, nil
}

// convolveDirectly takes dense operands of one type.
func (c *builder) convolveDirectly(signal, filter graph.Value, part ir.Convolution) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	t := signal.Array.Type()
	return c.Produce(t, graph.ShapeOf(part.Count), func(w ir.Workspace, dst *ir.Buffer) error {
		return c.Dev.Engine().Convolve(w, t, dst, signal.Array.Buffer(), filter.Array.Buffer(), part)
	})
}

// transformIsExact is false only for integers that a transform could round.
func (c *builder) transformIsExact(signal, filter graph.Value) bool {
	switch {
	case c.Err != nil:
		return false
	case filter.Array.Type() > ir.I64:
		return true
	case !c.Dev.Info().Doubles:
		return false
	}
	energy := func(v graph.Value) float64 {
		return real(c.ReadBack(c.Fold(ops.Add, c.Op(ops.Sqr, c.Convert(v, ir.F64)), graph.AllAxes)).Value)
	}
	return energy(signal)*energy(filter) < exactEnergy
}

// withoutNoise takes out the rounding noise of the transforms where the exact answer is plain: a sum
// with no product but zeros is 0, and one of products that all have one sign has not the other.
func (c *builder) withoutNoise(sums, signal, filter graph.Value, part ir.Convolution) graph.Value {
	if c.Err != nil || signal.Array.Type() == ir.I64 {
		return sums
	}
	t := signal.Array.Type()
	if t.IsFloat() {
		switch c.commonSign(filter, c.commonSign(signal, 1)) {
		case 1:
			sums = c.Op(ops.Maximum, sums, graph.Real(0))
		case -1:
			sums = c.Op(ops.Minimum, sums, graph.Real(0))
		}
	}
	inSignal, inFilter := c.Convert(signal, ir.Bool), c.Convert(filter, ir.Bool)
	if c.AllTrue(inSignal) && c.AllTrue(inFilter) {
		return sums
	}
	sums = c.Stored(sums)
	products := c.overlapSave(c.Convert(inSignal, t.Real()), inFilter, t.Real(), part)
	return c.Op(ops.Where, c.Op(ops.Less, products, graph.Real(0.5)), graph.Real(0), sums)
}

// commonSign multiplies a sign by 1 if no element is negative, by -1 if none is positive, and else by 0.
func (c *builder) commonSign(v graph.Value, sign int) int {
	switch {
	case sign == 0:
	case c.AllTrue(c.Op(ops.GreaterEqual, v, graph.Real(0))):
		return sign
	case c.AllTrue(c.Op(ops.LessEqual, v, graph.Real(0))):
		return -sign
	}
	return 0
}

// overlapSave convolves overlapping blocks of the signal by FFT, and keeps of each the sums that did
// not wrap around. Integers come back as whole f64.
func (c *builder) overlapSave(signal, filter graph.Value, t ir.Type, part ir.Convolution) graph.Value {
	d, work, overlap := c.Dev, t.Complex(), part.Taps-1
	if t == ir.I64 {
		work = ir.C128
	}
	block := gpu.PowerOfTwoFrom(max(min(blockPerTap*part.Taps, part.Count+overlap), 2))
	step := block - overlap
	blocks, checkpoint := ir.CeilDiv(part.Count, step), d.Checkpoint()
	spectrum := c.KeepOnly(checkpoint, c.fourierRows(c.ZeroPadded(c.Array(filter, work), 0, block), false))

	padded := c.ZeroPadded(signal, overlap-part.First, blocks*step+overlap)
	rows := c.Step(func() (*graph.Array, error) {
		overlapping := graph.Layout{Shape: graph.ShapeOf(blocks, block), Strides: [ir.MaxRank]int64{step, 1}}
		return d.Remap(padded.Array, func(graph.Layout) graph.Layout { return overlapping }), nil
	})
	sums := c.Columns(c.circular(checkpoint, c.Array(rows, work), spectrum), overlap, step)
	if !t.IsComplex() {
		sums = c.Op(ops.Real, sums)
	}
	if t == ir.I64 {
		sums = c.Op(ops.Round, sums)
	}
	return c.Columns(c.Reshape(c.Dense(sums), graph.ShapeOf(blocks*step)), 0, part.Count)
}

package dsp

import (
	"fmt"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// smallKernel is the number of elements up to which a kernel's products are added directly.
const smallKernel = 1024

// convolveMatrices has SciPy's modes, in which "same" is the size of the first matrix. With a border of zeros every mode
// is "valid", and read row by row, that is a convolution of vectors with some results to skip.
func convolveMatrices(a, b *graph.Array, mode, method string) (*graph.Array, error) {
	if mode == "valid" && (a.Dim(0) < b.Dim(0) || a.Dim(1) < b.Dim(1)) {
		a, b = b, a
		if a.Dim(0) < b.Dim(0) || a.Dim(1) < b.Dim(1) {
			return nil, fmt.Errorf(`for mode "valid" one matrix must fit in the other, found shapes %s and %s`, b.Shape(), a.Shape())
		}
	}
	border, result := make([][2]int, 2), a.Shape()
	for axis := range border {
		part, err := convolutionPart(mode, a.Dims()[axis], b.Dims()[axis])
		if err != nil {
			return nil, err
		}
		border[axis], result.Dims[axis] = [2]int{int(part.Taps - 1 - part.First), int(part.First + part.Count - part.Length)}, part.Count
	}
	d, t := a.Device(), max(ir.Promote(a.Type(), b.Type()), ir.I64)
	c, checkpoint := newBuilder(d), d.Checkpoint()
	height, width := b.Dims()[0], b.Dims()[1]
	stride := result.Dims[1] + width - 1
	image, kernel := c.Array(graph.Of(a), t), c.Stored(c.Array(graph.Of(b), t))
	image = c.Flat(c.Step(func() (*graph.Array, error) { return gpu.Pad(image.Array, border, "constant", graph.Real(0).Number) }))

	var sums graph.Value
	if (method == "fft" || (method == "auto" && b.Shape().Size() > smallKernel)) && c.transformIsExact(image, kernel) &&
		c.AllTrue(c.Op(ops.IsFinite, image)) && c.AllTrue(c.Op(ops.IsFinite, kernel)) {
		filter := c.Columns(c.Flat(c.ZeroPadded(kernel, 0, stride)), 0, (height-1)*stride+width)
		sums = c.Step(func() (*graph.Array, error) { return Convolve(image.Array, filter.Array, "valid", "fft") })
	} else {
		sums = c.Zeros(t, (result.Dims[0]-1)*stride+result.Dims[1])
		for row, start := int64(0), d.Checkpoint(); row < height && c.Err == nil; row++ {
			part := ir.Convolution{Length: image.Array.Shape().Size(), Taps: width, First: (height-1-row)*stride + width - 1, Count: sums.Array.Shape().Size()}
			sums = c.Op(ops.Add, sums, c.convolveDirectly(image, c.Dense(c.Narrowed(kernel, 0, row, 1)), part))
			c.Finished(start, sums)
		}
	}
	rows := c.Viewed(c.Dense(sums), func(graph.Layout) graph.Layout {
		return graph.Layout{Shape: result, Strides: [ir.MaxRank]int64{stride, 1}}
	})
	return c.KeepOnly(checkpoint, rows).Array, c.Err
}

package gpu

import (
	"fmt"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// smallKernel is the number of elements up to which a kernel's products are added directly.
const smallKernel = 1024

// convolveMatrices has SciPy's modes, in which "same" is the size of the first matrix. With a border of zeros every mode
// is "valid", and read row by row, that is a convolution of vectors with some results to skip.
func convolveMatrices(a *graph.Array, b *graph.Array, mode, method string) (*graph.Array, error) {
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
	c, checkpoint := builder{dev: d}, d.Checkpoint()
	height, width := b.Dims()[0], b.Dims()[1]
	stride := result.Dims[1] + width - 1
	image, kernel := c.array(graph.Of(a), t), c.stored(c.array(graph.Of(b), t))
	image = c.flat(c.step(func() (*graph.Array, error) { return Pad(image.Array, border, "constant", graph.Real(0).Number) }))

	var sums graph.Value
	if (method == "fft" || (method == "auto" && b.Shape().Size() > smallKernel)) && c.transformIsExact(image, kernel) &&
		c.allTrue(c.op(ops.IsFinite, image)) && c.allTrue(c.op(ops.IsFinite, kernel)) {
		filter := c.columns(c.flat(c.zeroPadded(kernel, 0, stride)), 0, (height-1)*stride+width)
		sums = c.step(func() (*graph.Array, error) { return Convolve(image.Array, filter.Array, "valid", "fft") })
	} else {
		sums = c.zeros(t, (result.Dims[0]-1)*stride+result.Dims[1])
		for row, start := int64(0), d.Checkpoint(); row < height && c.err == nil; row++ {
			part := ir.Convolution{Length: image.Array.Shape().Size(), Taps: width, First: (height-1-row)*stride + width - 1, Count: sums.Array.Shape().Size()}
			sums = c.op(ops.Add, sums, c.convolveDirectly(image, c.dense(c.narrowed(kernel, 0, row, 1)), part))
			c.finished(start, sums)
		}
	}
	rows := c.viewed(c.dense(sums), func(graph.Layout) graph.Layout {
		return graph.Layout{Shape: result, Strides: [ir.MaxRank]int64{stride, 1}}
	})
	return c.keepOnly(checkpoint, rows).Array, c.err
}

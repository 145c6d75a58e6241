package host

import "github.com/clrepl/clrepl/kernels/ir"

const (
	// transposeBlock is the side of a task's square, whose lines stay in the second-level cache.
	transposeBlock = 128
	// transposeBand rows are read together. They may all fall in one set of the first-level cache,
	// which has at least so many ways.
	transposeBand = 8
)

// Transpose implements ir.Linear.
func (e *Engine) Transpose(w ir.Workspace, t ir.Type, dst, src *ir.Buffer, batch, rows, columns int64) error {
	move := transposeBlockOf[complex128]
	switch t.Size() {
	case 1:
		move = transposeBlockOf[uint8]
	case 4:
		move = transposeBlockOf[float32]
	case 8:
		move = transposeBlockOf[int64]
	}
	size, across, down := int64(t.Size()), ir.CeilDiv(columns, transposeBlock), ir.CeilDiv(rows, transposeBlock)
	return e.parallel(batch*down*across, w.Stop(), func(_ int, task int64) {
		matrix, top, left := task/across/down, task/across%down*transposeBlock, task%across*transposeBlock
		move(dst.Host[((matrix*columns+left)*rows+top)*size:], src.Host[((matrix*rows+top)*columns+left)*size:],
			min(transposeBlock, rows-top), min(transposeBlock, columns-left), rows, columns)
	})
}

func transposeBlockOf[T ir.Element](dst, src []byte, height, width, dstStride, srcStride int64) {
	to, from := ir.Elements[T](dst), ir.Elements[T](src)
	for top := int64(0); top < height; top += transposeBand {
		band := min(transposeBand, height-top)
		for column := range width {
			line, at := to[column*dstStride+top:][:band], top*srcStride+column
			for i := range line {
				line[i] = from[at]
				at += srcStride
			}
		}
	}
}

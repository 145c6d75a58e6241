package simd

// The routines in this file multiply matrices where they lie, for products too thin to repay packing. See linear.go on rounding.

// FewRows is how many rows DotRows and AddRows take.
const FewRows = 4

// Strip is the sizes of a product, and the strides of its operands. The rows of the right one are dense.
type Strip struct {
	Rows, Depth, Columns                int
	LeftStride, TermStride, RightStride int
}

// MultiplyStrip stores the product densely. It may write on TileColumns elements past the end.
func MultiplyStrip[T Float](dst, left, right []T, s *Strip) {
	lanes := TileColumns[T]() / 2
	_, _, _ = dst[s.Rows*s.Columns+lanes], left[(s.Rows-1)*s.LeftStride+(s.Depth-1)*s.TermStride], right[(s.Depth-1)*s.RightStride+s.Columns-1]
	if !hasVectors() {
		for row := range s.Rows {
			for column := range s.Columns {
				var sum T
				for term := range s.Depth {
					sum += left[row*s.LeftStride+term*s.TermStride] * right[term*s.RightStride+column]
				}
				dst[row*s.Columns+column] = sum
			}
		}
		return
	}
	// The last columns spill into the first of the next row, so they go first.
	for column := (s.Columns - 1) / lanes * lanes; column >= 0; column -= lanes {
		if isSingle[T]() {
			multiplyStripF32(as[float32](dst[column:]), as[float32](left), as[float32](right[column:]),
				s.Rows, s.Depth, s.Columns-column, s.Columns, s.LeftStride, s.TermStride, s.RightStride)
		} else {
			multiplyStripF64(as[float64](dst[column:]), as[float64](left), as[float64](right[column:]),
				s.Rows, s.Depth, s.Columns-column, s.Columns, s.LeftStride, s.TermStride, s.RightStride)
		}
	}
}

// DotRows stores the product of each row with x.
func DotRows[T Float](dst, rows, x []T, stride int) {
	dst, rows = dst[:FewRows], rows[:(FewRows-1)*stride+len(x)]
	done := 0
	clear(dst)
	switch {
	case !hasVectors():
	case isSingle[T]():
		done = dotRowsF32(as[float32](x), as[float32](rows), as[float32](dst), stride)
	default:
		done = dotRowsF64(as[float64](x), as[float64](rows), as[float64](dst), stride)
	}
	for i := done; i < len(x); i++ {
		for row := range FewRows {
			dst[row] += rows[row*stride+i] * x[i]
		}
	}
}

// AddRows adds each row, times its factor, to dst.
func AddRows[T Float](dst, rows, factors []T, stride int) {
	factors, rows = factors[:FewRows], rows[:(FewRows-1)*stride+len(dst)]
	done := 0
	switch {
	case !hasVectors():
	case isSingle[T]():
		done = addRowsF32(as[float32](dst), as[float32](rows), as[float32](factors), stride)
	default:
		done = addRowsF64(as[float64](dst), as[float64](rows), as[float64](factors), stride)
	}
	for i := done; i < len(dst); i++ {
		dst[i] += factors[0]*rows[i] + factors[1]*rows[stride+i] + factors[2]*rows[2*stride+i] + factors[3]*rows[3*stride+i]
	}
}

package ir

// Linear is an engine's linear algorithms. Buffers hold dense elements from their start, no size is
// 0, and dst is none of the sources.
type Linear interface {
	// Transpose turns [batch][rows][columns] into [batch][columns][rows].
	Transpose(w Workspace, t Type, dst, src *Buffer, batch, rows, columns int64) error
	// FFT transforms each row of a complex [batch][length], where the length is Smooth and at
	// least 2. The inverse divides by the length. No part of a result is -0.
	FFT(w Workspace, t Type, dst, src *Buffer, batch, length int64, inverse bool) error
	// Multiply makes the matrix products of I64, F32 or F64 elements.
	Multiply(w Workspace, t Type, dst, left, right *Buffer, p MatrixProduct) error
	// Convolve sums the products directly, and forms none with an element beyond the signal's ends.
	// The type is not Bool.
	Convolve(w Workspace, t Type, dst, signal, filter *Buffer, c Convolution) error
}

// MatrixProduct is Batch products of a [Rows][Inner] and an [Inner][Columns]. Each sum is cut into
// runs, which leaves [Batch][Parts][Rows][Columns] for the caller to add up.
type MatrixProduct struct {
	Batch, Rows, Inner, Columns int64
	LeftStep, RightStep         int64 // elements from one matrix to the next; 0 repeats one
	Run                         int64
}

// Parts is the number of runs in a sum.
func (p MatrixProduct) Parts() int64 { return CeilDiv(p.Inner, p.Run) }

// Convolution is Count elements, from First, of the full convolution of Length elements with Taps.
type Convolution struct {
	Length, Taps, First, Count int64
}

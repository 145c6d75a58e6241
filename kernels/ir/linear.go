package ir

// Linear is an engine's linear algorithms. Buffers hold dense elements from their start, no size is
// 0, and dst is none of the sources.
type Linear interface {
	// Transpose turns [batch][rows][columns] into [batch][columns][rows].
	Transpose(w Workspace, t Type, dst, src *Buffer, batch, rows, columns int64) error
	FFT(w Workspace, t Transform) error
	// Multiply makes matrix products. The type is not Bool.
	Multiply(w Workspace, p MatrixProduct) error
	// MultiplySparse makes the product of a sparse matrix with a dense one. The type is not Bool.
	MultiplySparse(w Workspace, p SparseProduct) error
	// Convolve sums the products directly, and forms none with an element beyond the signal's ends.
	// The type is not Bool.
	Convolve(w Workspace, t Type, dst, signal, filter *Buffer, c Convolution) error
	// Recur goes down each column of a [length][lines], from row order on, and takes from each element the
	// sum of weights[j] times the result j+1 rows above it. The type is real or complex.
	Recur(w Workspace, t Type, values, weights *Buffer, length, lines, order int64) error
}

// MatrixProduct is a product for each matrix of Left. Each sum is cut into runs, and Dst gets a matrix for each run,
// for the caller to add up. Its rows are dense, and it shares no element with an operand.
type MatrixProduct struct {
	Dst, Left, Right Matrices
	Run              int64
	Subtracts        bool // it takes the product from what Dst holds
	Lower            bool // what it leaves above the diagonal does not matter
}

// Parts is the number of runs in a sum.
func (p *MatrixProduct) Parts() int64 { return CeilDiv(p.Left.Columns, p.Run) }

// SparseProduct is that of a matrix in compressed rows with Right, which has Width columns. Row i has the entries from
// Starts[i] up to Starts[i+1], and Indices has their columns. Those two are I64, and are not checked.
type SparseProduct struct {
	Type                                Type
	Dst, Starts, Indices, Values, Right *Buffer
	Rows, Columns, Entries, Width       int64
}

// Convolution is Count elements, from First, of the full convolution of Length elements with Taps.
type Convolution struct {
	Length, Taps, First, Count int64
}

package ir

// Linear is an engine's linear algorithms. Buffers hold dense elements from their start, no size is
// 0, and dst is none of the sources.
type Linear interface {
	// Transpose turns [batch][rows][columns] into [batch][columns][rows].
	Transpose(w Workspace, t Type, dst, src *Buffer, batch, rows, columns int64) error
	// FFT transforms each row of a complex [batch][1<<bits], where bits is at least 1. The inverse
	// divides by the length. No part of a result is -0.
	FFT(w Workspace, t Type, dst, src *Buffer, batch int64, bits int, inverse bool) error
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

// RadixBits is the most bits of an FFT's length that one pass through memory deals with.
const RadixBits = 8

// FFTPass is one pass of Stockham's algorithm. It joins transforms of length 1<<Done, 1<<Bits at a time.
// A column is the elements that are joined: element r of column c is read Span*r after Source(c), turned
// by r*(c mod 1<<Done) steps of 1<<(Done+Bits) to the circle, and written r<<Done after Target(c).
type FFTPass struct {
	Dst, Src           *Buffer
	Length, Done, Bits int // all as powers of two
}

// Span is the distance between the elements of a column as they are read.
func (p FFTPass) Span() int64 { return 1 << (p.Length - p.Bits) }

// Source is where a column is read from.
func (p FFTPass) Source(column int64) int64 { return p.spread(column, p.Length-p.Bits) }

// Target is where a column is written.
func (p FFTPass) Target(column int64) int64 { return p.spread(column, p.Done) }

func (p FFTPass) spread(column int64, low int) int64 {
	return column>>low<<(low+p.Bits) | column&(1<<low-1)
}

// Last reports whether the pass completes the transform.
func (p FFTPass) Last() bool { return p.Done+p.Bits == p.Length }

// FFTPasses plans a transform of so many bytes from src to dst. Only the first pass, which turns
// nothing, has fewer than RadixBits.
func FFTPasses(w Workspace, dst, src *Buffer, bytes int64, bits int) ([]FFTPass, error) {
	passes := make([]FFTPass, CeilDiv(int64(bits), RadixBits))
	targets := [2]*Buffer{dst}
	if len(passes) > 1 {
		var err error
		if targets[1], err = w.Scratch(bytes); err != nil {
			return nil, err
		}
	}
	done := 0
	for i := range passes {
		later := len(passes) - 1 - i
		passes[i] = FFTPass{Dst: targets[later%2], Src: src, Length: bits, Done: done, Bits: bits - done - later*RadixBits}
		src, done = passes[i].Dst, done+passes[i].Bits
	}
	return passes, nil
}

package host

import (
	"iter"
	"math"
	"math/bits"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/maths"
)

// fourierTile elements at most are transformed together: a few cache lines of each of up to 256 rows.
const fourierTile = 8192

// unitRoot is exp(-2i*pi * steps / period). Whole quarter turns are exact, and leave a small angle.
func unitRoot(steps, period int64) complex128 {
	quarters := (8*steps + period) / (2 * period)
	sin, cos := math.Sincos(float64(4*steps-quarters*period) / float64(period) * (math.Pi / 2))
	return maths.Times(complex(cos, -sin), [...]complex128{1, -1i, -1, 1i}[quarters%4])
}

// unitRoots gives unitRoot for one period, to rounding, from two short tables.
type unitRoots struct {
	fineBits int
	coarse   []complex128
	fine     []complex128 // less 1, so that their rounding does not show
}

func newUnitRoots(period int64) unitRoots {
	r := unitRoots{fineBits: min(bits.Len64(uint64(period))/2, bits.Len64(uint64(period-1)/ir.MaxRadix))}
	r.coarse, r.fine = make([]complex128, ir.CeilDiv(period, 1<<r.fineBits)), make([]complex128, 1<<r.fineBits)
	for i := range r.coarse {
		r.coarse[i] = unitRoot(int64(i)<<r.fineBits, period)
	}
	for i := range r.fine {
		sin, cos := math.Sincos(math.Pi * (float64(i) / float64(period)))
		r.fine[i] = complex(-2*sin*sin, -2*sin*cos)
	}
	return r
}

func (r *unitRoots) at(steps int64) complex128 {
	w := r.coarse[steps>>(r.fineBits&63)]
	return w + maths.Times(w, r.fine[steps&int64(len(r.fine)-1)])
}

// fourierPass is one pass of a transform. It works in double precision whatever the type.
type fourierPass[T complex64 | complex128] struct {
	ir.FFTPass
	columnTransform
	roots   *unitRoots // of the whole length
	inverse bool
}

// FFT implements ir.Linear.
func (e *Engine) FFT(w ir.Workspace, t ir.Transform) error {
	passes, err := t.Passes(w)
	if err != nil {
		return err
	}
	if t.Type == ir.C64 {
		return runPasses[complex64, float32](e, w, passes, t.Batch*t.Length, t.Inverse)
	}
	return runPasses[complex128, float64](e, w, passes, t.Batch*t.Length, t.Inverse)
}

func runPasses[T complex64 | complex128, R float32 | float64](e *Engine, w ir.Workspace, passes []ir.FFTPass, elements int64, inverse bool) error {
	roots, tiles := newUnitRoots(passes[0].Length), make([][]complex128, len(e.workers))
	for _, pass := range passes {
		p := fourierPass[T]{pass, newColumnTransform(pass), &roots, inverse}
		columns, widest := elements/p.Radix, fourierTile/p.Radix&^7 // whole cache lines
		err := e.parallel(ir.CeilDiv(columns, widest), w.Stop(), func(worker int, task int64) {
			if tiles[worker] == nil {
				tiles[worker] = make([]complex128, min(elements, fourierTile))
			}
			first := task * widest
			width := int(min(columns-first, widest))
			tile := tiles[worker][:width*int(p.Radix)]
			if p.Real {
				readReal[R](pass, tile, first, width)
			} else {
				p.read(tile, first, width)
			}
			if p.Done > 1 {
				p.turn(tile, first, width)
			}
			transformColumns(tile, width, p.levels)
			if p.Half {
				p.writeHalf(tile, first, width)
			} else {
				p.write(tile, first, width)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// columnRuns cuts a tile's columns at the multiples of a period, and gives where each run starts
// in the tile and how long it is.
func columnRuns(first int64, width int, period int64) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		run := period - first%period
		for column := int64(0); column < int64(width); column, run = column+run, period {
			if !yield(int(column), int(min(run, int64(width)-column))) {
				return
			}
		}
	}
}

// read fills the tile's rows from so many columns. The inverse is the conjugate of the transform
// of the conjugate.
func (p *fourierPass[T]) read(tile []complex128, first int64, width int) {
	src, span, sign := ir.Elements[T](p.Src.Host), p.Span(), 1.0
	if p.inverse && p.Done == 1 {
		sign = -1
	}
	if span == 1 {
		for column := range width {
			for row, element := range src[(first+int64(column))*p.Radix:][:p.Radix] {
				z := complex128(element)
				tile[row*width+column] = complex(real(z), sign*imag(z))
			}
		}
		return
	}
	for column, run := range columnRuns(first, width, span) {
		from := src[p.Source(first+int64(column)):]
		for row := range int(p.Radix) {
			to := tile[row*width+column:][:run]
			for i, element := range from[int64(row)*span:][:run] {
				z := complex128(element)
				to[i] = complex(real(z), sign*imag(z))
			}
		}
	}
}

func readReal[R float32 | float64](p ir.FFTPass, tile []complex128, first int64, width int) {
	src, span := ir.Elements[R](p.Src.Host), p.Span()
	for column, run := range columnRuns(first, width, span) {
		from := src[p.Source(first+int64(column)):]
		for row := range int(p.Radix) {
			for i := range run {
				tile[row*width+column+i] = complex(float64(from[row*int(span)+i]), 0)
			}
		}
	}
}

func (p *fourierPass[T]) turn(tile []complex128, first int64, width int) {
	roots, later := *p.roots, p.Span()/p.Done
	for column, run := range columnRuns(first, width, p.Done) {
		phase := (first + int64(column)) % p.Done
		for row := 1; row < int(p.Radix); row++ {
			steps, line := int64(row)*later, tile[row*width+column:][:run]
			for i := range line {
				line[i] = maths.Times(line[i], roots.at((phase+int64(i))*steps))
			}
		}
	}
}

// write adds 0 to each part, which turns -0 into 0.
func (p *fourierPass[T]) write(tile []complex128, first int64, width int) {
	if p.inverse && p.Last() {
		length := float64(p.Length)
		for i, z := range tile {
			tile[i] = complex(real(z)/length, -imag(z)/length)
		}
	}
	dst := ir.Elements[T](p.Dst.Host)
	if p.Done == 1 {
		for column := range width {
			to := dst[(first+int64(column))*p.Radix:][:len(p.rows)]
			for result, row := range p.rows {
				z := tile[row*width+column]
				to[result] = T(complex(real(z)+0, imag(z)+0))
			}
		}
		return
	}
	for column, run := range columnRuns(first, width, p.Done) {
		target := dst[p.Target(first+int64(column)):]
		for result, row := range p.rows {
			to := target[int64(result)*p.Done:][:run]
			for i, z := range tile[row*width+column:][:run] {
				to[i] = T(complex(real(z)+0, imag(z)+0))
			}
		}
	}
}

// writeHalf is write for the last pass, in which a column has every Done-th result of one line.
func (p *fourierPass[T]) writeHalf(tile []complex128, first int64, width int) {
	dst, kept := ir.Elements[T](p.Dst.Host), p.Length/2+1
	for column, run := range columnRuns(first, width, p.Done) {
		line, phase := (first+int64(column))/p.Done, (first+int64(column))%p.Done
		for result, row := range p.rows {
			for i, k := 0, phase+int64(result)*p.Done; i < run && k < kept; i, k = i+1, k+1 {
				z := tile[row*width+column+i]
				if k == 0 || 2*k == p.Length {
					z = complex(real(z), 0)
				}
				dst[line*kept+k] = T(complex(real(z)+0, imag(z)+0))
			}
		}
	}
}

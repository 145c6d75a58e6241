package host

import (
	"math"
	"math/bits"

	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/simd"
)

// fourierTile elements are transformed together: a few cache lines of each of up to 256 rows.
const fourierTile = 8192

// unitRoots gives exp(-2i*pi * steps / 2^bits) to rounding, from two short tables.
type unitRoots struct {
	fineBits int
	coarse   []complex128
	fine     []complex128 // less 1, so that their rounding does not show
}

func newUnitRoots(bits int) unitRoots {
	r := unitRoots{fineBits: min(bits/2, max(bits-ir.RadixBits, 0))}
	r.coarse, r.fine = make([]complex128, 1<<(bits-r.fineBits)), make([]complex128, 1<<r.fineBits)
	for i := range r.coarse {
		// Whole quarter turns are exact, and leave a small angle.
		turns := 4 * float64(i) / float64(len(r.coarse))
		quarters := math.Round(turns)
		sin, cos := math.Sincos((turns - quarters) * (math.Pi / 2))
		r.coarse[i] = complex(cos, -sin) * [...]complex128{1, -1i, -1, 1i}[int(quarters)%4]
	}
	for i := range r.fine {
		sin, cos := math.Sincos(math.Pi * math.Ldexp(float64(i), -bits))
		r.fine[i] = complex(-2*sin*sin, -2*sin*cos)
	}
	return r
}

func (r *unitRoots) at(steps int64) complex128 {
	w := r.coarse[steps>>(r.fineBits&63)]
	return w + w*r.fine[steps&int64(len(r.fine)-1)]
}

// fourierPass is one pass of a transform. It works in double precision whatever the type.
type fourierPass[T complex64 | complex128] struct {
	ir.FFTPass
	roots   *unitRoots      // of the whole length
	turns   [][3]complex128 // for the butterflies, by steps of 1<<Bits to the circle
	inverse bool
}

// FFT implements ir.Linear.
func (e *Engine) FFT(w ir.Workspace, t ir.Type, dst, src *ir.Buffer, batch int64, bits int, inverse bool) error {
	passes, err := ir.FFTPasses(w, dst, src, batch<<bits*int64(t.Size()), bits)
	if err != nil {
		return err
	}
	if t == ir.C64 {
		return runPasses[complex64](e, w, passes, batch<<bits, inverse)
	}
	return runPasses[complex128](e, w, passes, batch<<bits, inverse)
}

func runPasses[T complex64 | complex128](e *Engine, w ir.Workspace, passes []ir.FFTPass, elements int64, inverse bool) error {
	roots, tiles := newUnitRoots(passes[0].Length), make([][]complex128, len(e.workers))
	for _, pass := range passes {
		p := fourierPass[T]{FFTPass: pass, roots: &roots, turns: make([][3]complex128, 1<<pass.Bits/4), inverse: inverse}
		for i := range p.turns {
			steps := int64(i) * p.Span()
			p.turns[i] = [3]complex128{roots.at(steps), roots.at(2 * steps), roots.at(3 * steps)}
		}
		err := e.parallel(ir.CeilDiv(elements, fourierTile), w.Stop(), func(worker int, task int64) {
			if tiles[worker] == nil {
				tiles[worker] = make([]complex128, min(elements, fourierTile))
			}
			tile := tiles[worker][:min(elements-task*fourierTile, fourierTile)]
			first, width := task*fourierTile>>p.Bits, len(tile)>>p.Bits
			p.read(tile, first, width)
			p.transform(tile, width, p.Bits)
			p.write(tile, first, width)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// read fills the tile's rows from so many columns. The inverse is the conjugate of the transform
// of the conjugate.
func (p *fourierPass[T]) read(tile []complex128, first int64, width int) {
	src, span, sign := ir.Elements[T](p.Src.Host), p.Span(), 1.0
	if p.inverse && p.Done == 0 {
		sign = -1
	}
	run := int(min(span, int64(width))) // columns that are neighbours in memory
	if run == 1 && p.Done == 0 {
		for column := range width {
			at := p.Source(first + int64(column))
			for i := column; i < len(tile); i, at = i+width, at+span {
				z := complex128(src[at])
				tile[i] = complex(real(z), sign*imag(z))
			}
		}
		return
	}
	for column := 0; column < width; column += run {
		from := src[p.Source(first+int64(column)):]
		for row := range 1 << p.Bits {
			to := tile[row*width+column:][:run]
			for i, element := range from[int64(row)*span:][:run] {
				z := complex128(element)
				to[i] = complex(real(z), sign*imag(z))
			}
		}
	}
	if p.Done > 0 {
		p.turn(tile, first, width)
	}
}

func (p *fourierPass[T]) turn(tile []complex128, first int64, width int) {
	roots, mask := *p.roots, int64(1)<<p.Done-1
	for row := 1; row < 1<<p.Bits; row++ {
		steps := int64(row) << (p.Length - p.Done - p.Bits)
		line := tile[row*width:][:width]
		for i := range line {
			line[i] *= roots.at((first + int64(i)) & mask * steps)
		}
	}
}

// transform works down the columns of 1<<levels rows, and leaves them in bit-reversed order.
func (p *fourierPass[T]) transform(tile []complex128, width, levels int) {
	if levels == 1 {
		upper, lower := tile[:width], tile[width:]
		for i := range upper {
			upper[i], lower[i] = upper[i]+lower[i], upper[i]-lower[i]
		}
		return
	}
	quarter := len(tile) / 4
	for row := range 1 << (levels - 2) {
		x := tile[row*width:]
		simd.Butterflies(x[:width], x[quarter:], x[2*quarter:], x[3*quarter:], &p.turns[row<<(p.Bits-levels)])
	}
	for start := 0; start < len(tile) && levels > 2; start += quarter {
		p.transform(tile[start:][:quarter], width, levels-2)
	}
}

// write adds 0 to each part, which turns -0 into 0.
func (p *fourierPass[T]) write(tile []complex128, first int64, width int) {
	dst, scaleRe, scaleIm := ir.Elements[T](p.Dst.Host), 1.0, 1.0
	if p.inverse && p.Last() {
		scaleRe, scaleIm = math.Ldexp(1, -p.Length), math.Ldexp(-1, -p.Length)
	}
	rows, unused := 1<<p.Bits, uint8(ir.RadixBits-p.Bits)
	if p.Done == 0 {
		for column := range width {
			to := dst[p.Target(first+int64(column)):][:rows]
			for row := range to {
				z := tile[int(bits.Reverse8(uint8(row))>>unused)*width+column]
				to[row] = T(complex(real(z)*scaleRe+0, imag(z)*scaleIm+0))
			}
		}
		return
	}
	run := min(1<<p.Done, width)
	for column := 0; column < width; column += run {
		target := dst[p.Target(first+int64(column)):]
		for row := range rows {
			to := target[row<<p.Done:][:run]
			for i, z := range tile[int(bits.Reverse8(uint8(row))>>unused)*width+column:][:run] {
				to[i] = T(complex(real(z)*scaleRe+0, imag(z)*scaleIm+0))
			}
		}
	}
}

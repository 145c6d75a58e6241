package fourier

import "github.com/clrepl/clrepl/kernels/ir"

// The buffers of a transform.
const (
	source = iota
	result
	scratch
)

type buffers [3][]byte

// array is an [outer][length][inner] in one of them.
type array struct {
	buffer               int
	element              ir.Type
	outer, length, inner int
}

// samplesOf is the source of a forward transform, or the result of an inverse one, and spectrumOf the other. Only samples can be real.
func samplesOf(job ir.Transform) array {
	a := array{source, job.Type, int(job.Batch), int(job.Length), int(job.Inner)}
	if job.Inverse {
		a.buffer = result
	}
	if job.Real {
		a.element = job.Type.Real()
	}
	return a
}

func spectrumOf(job ir.Transform) array {
	a := array{result, job.Type, int(job.Batch), spectrumLength(int(job.Length), job.Half), int(job.Inner)}
	if job.Inverse {
		a.buffer = source
	}
	return a
}

// stride is the bytes from one element of the middle axis to the next.
func (a array) stride() int { return a.inner * a.element.Size() }

// clearOwnMirrorImages takes from the spectrum of a real length the imaginary parts that are only rounding.
func (a array) clearOwnMirrorImages(memory []byte, length int) {
	size := a.element.Size()
	for outer := range a.outer {
		for k := 0; 2*k <= length; k += (length + 1) / 2 {
			elements := memory[(outer*a.length+k)*a.stride():][:a.stride()]
			for at := 0; at < len(elements); at += size {
				clear(elements[at+size/2 : at+size])
			}
		}
	}
}

// run is where some rows of a pass's tiles lie in an array. Row first+j of column c is element start + c*columnStep + j*step of the middle axis.
type run struct {
	array
	start, columnStep, step int
	first, count            int
	layout                  layout
	gap                     int  // for the layout apart
	conjugates              bool // the elements are the conjugates of the rows
	wraps                   bool // element length stands for element 0

	scattered, neighbours *routine
}

// columns is the lines of so many elements that start columnStep apart. An even number of real ones go in pairs.
func (a array) columns(count, columnStep, step int) run {
	r := run{array: a, columnStep: columnStep, step: step, count: count}
	switch {
	case a.element.IsComplex():
	case count%2 == 1:
		r.layout = realOnly
	default:
		r.step, r.count, r.gap = 2*step, count/2, step
		if step*a.inner > 1 {
			r.layout = apart
		}
	}
	return r
}

// halves is the runs of a real line's spectrum. Row k of column c is result c + k*period, for the columns up to half the period.
// Results that the array lacks are found at their mirror images. If it has them all, each row goes to both places.
// Where two runs meet in an element the later one counts, on both sides alike.
func (a array) halves(length, period int) []run {
	rows := length / period
	direct := func(first, end int) run {
		return run{array: a, start: first * period, columnStep: 1, step: period, first: first, count: end - first}
	}
	mirrored := func(first, end int) run {
		return run{array: a, start: length - first*period, columnStep: -1, step: -period, first: first, count: end - first, conjugates: true, wraps: first == 0}
	}
	lower := (rows + 1) / 2
	switch isWhole := a.length == length; {
	case period == 1 && isWhole:
		return []run{direct(0, rows/2+1), mirrored(1, lower)}
	case period == 1:
		return []run{direct(0, rows/2+1)}
	case isWhole:
		return []run{mirrored(lower, rows), direct(0, rows), mirrored(0, 1), mirrored(1, lower)}
	}
	return []run{mirrored(lower, rows), direct(0, lower)}
}

// position is one of a pass's lines, which form an [outer][columns][inner].
type position struct {
	outer, column, inner int
	columns, inners      int
	left                 int // lines after it
}

// next stays at the last line, so that the spare lanes of a tile repeat its work.
func (p *position) next() {
	if p.left == 0 {
		return
	}
	p.left--
	p.inner++
	if p.inner == p.inners {
		p.inner, p.column = 0, p.column+1
		if p.column == p.columns {
			p.column, p.outer = 0, p.outer+1
		}
	}
}

// locate gives the addresses of the lines from a position on, and reports whether they lie side by side.
func (r *run) locate(addresses []int64, base int64, line position) (neighbours bool) {
	size, stride := r.element.Size(), r.stride()
	for i := range addresses {
		element := r.start + line.column*r.columnStep
		if r.wraps && element == r.length {
			element = 0
		}
		addresses[i] = base + int64((line.outer*r.length+element)*stride+line.inner*size)
		line.next()
	}
	if r.layout == interleaved {
		size = r.element.Complex().Size()
	}
	for i := 1; i < len(addresses); i++ {
		if addresses[i]-addresses[i-1] != int64(size) {
			return false
		}
	}
	return true
}

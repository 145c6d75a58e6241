package host

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/gpu/host/factor"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/simd"
)

// spareRegisters follow a kernel's own, for a reduction's running results.
const spareRegisters = 2

// worker is one core's registers, and the block that it is computing.
type worker struct {
	kernel *kernel
	launch *ir.Launch
	memory []byte
	frame  machine.Frame
	values [][]byte // of each instruction: its register, or the array's own memory
	rows   []row
	// A block that the pattern covers has one row, which stands at the start of its first period, phase elements before it.
	pattern pattern
	phase   int                        // -1 for any other block
	steps   [ir.TypeCount]factor.Steps // made on first use

	// In a loop over more than the cache holds, memory works while the processor does.
	prefetches bool
	ahead      [][]byte // what the next block will read
	streams    bool     // outputs go past the cache
}

// row is the part of a block that lies in one row of the loop.
type row struct {
	coordinates [ir.MaxRank]int64
	start, end  int // within the block
}

// bind readies the worker on its first task of a launch.
func (w *worker) bind(k *kernel, l *ir.Launch) *worker {
	if w.kernel != nil {
		return w
	}
	w.kernel, w.launch = k, l
	w.pattern.plan(k.program, l)
	w.reserve((k.registers + spareRegisters) * registerBytes)
	if len(w.values) < len(k.steps) {
		w.values = make([][]byte, len(k.steps))
	}
	elements := ir.Product(l.Dims[:k.program.Rank])
	w.prefetches = elements >= uncachedFrom && simd.HintsHelp()
	w.streams = w.prefetches && k.program.Sink == ir.Store && !readsItsOutput(k.program, l)
	n := int(min(blockSize, elements))
	for i := range k.steps {
		if s := &k.steps[i]; s.Kind == ir.Constant {
			simd.Fill(w.register(s.register, s.Type, n), l.Scalars[s.Scalar].Bytes(s.Type))
		}
	}
	return w
}

// reserve gives the worker's memory, with any contents, and at least so many bytes of it.
func (w *worker) reserve(size int) []byte {
	if len(w.memory) < size {
		w.memory = ir.HostBuffer(int64(size)).Host
	}
	return w.memory
}

// readsItsOutput reports whether the lines that a launch writes are in the cache already.
func readsItsOutput(p *ir.Program, l *ir.Launch) bool {
	inputs := l.Views[:len(l.Views)-len(p.Outputs)]
	return slices.ContainsFunc(p.Outputs, func(out ir.Output) bool {
		return slices.ContainsFunc(inputs, func(in ir.View) bool { return in.Buffer == l.Views[out.View].Buffer })
	})
}

func (w *worker) register(index int, t ir.Type, n int) []byte {
	return w.memory[index*registerBytes:][:n*t.Size()]
}

// locate splits the block of n elements from the row-major position at into rows.
func (w *worker) locate(at int64, n int) {
	dims, inner := &w.launch.Dims, w.kernel.program.Rank-1
	var r row
	w.phase = -1
	if w.pattern.covers(at, n) {
		w.phase = int(at % w.pattern.period)
		at -= int64(w.phase)
	}
	for axis := inner; axis > 0; axis-- {
		at, r.coordinates[axis] = at/dims[axis], at%dims[axis]
	}
	r.coordinates[0], r.end = at, n
	if w.phase >= 0 {
		w.rows = append(w.rows[:0], r)
		return
	}
	for w.rows = w.rows[:0]; ; r.start = r.end {
		r.end = int(min(int64(n), int64(r.start)+dims[inner]-r.coordinates[inner]))
		w.rows = append(w.rows, r)
		if r.end == n {
			return
		}
		r.coordinates[inner] = 0
		for axis := inner - 1; axis >= 0; axis-- {
			r.coordinates[axis]++
			if r.coordinates[axis] < dims[axis] {
				break
			}
			r.coordinates[axis] = 0
		}
	}
}

// walk gives where a view starts a row, and its step along it.
func (w *worker) walk(view *ir.View, r *row) (at, stride int64) {
	at = view.Offset
	for axis, coordinate := range r.coordinates[:w.kernel.program.Rank] {
		stride = view.Strides[axis]
		at += coordinate * stride
	}
	return at, stride
}

// direct is the block's own memory in a view, if it is all in one piece there.
func (w *worker) direct(v uint16, t ir.Type) []byte {
	view := &w.launch.Views[v]
	at, stride := w.walk(view, &w.rows[0])
	if len(w.rows) > 1 || stride != 1 || (w.phase >= 0 && !w.pattern.dense[v]) {
		return nil
	}
	return view.Buffer.Host[(at+int64(max(w.phase, 0)))*int64(t.Size()):][:w.rows[0].end*t.Size()]
}

// patterned gives a view's positions in a block that the pattern covers.
func (w *worker) patterned(v uint16) (base int64, offsets []int64) {
	base, _ = w.walk(&w.launch.Views[v], &w.rows[0])
	return base, w.pattern.offsets[v][w.phase:][:w.rows[0].end]
}

// evaluate computes every value of the located block. The last goes to final, if that is not nil.
func (w *worker) evaluate(n int, final []byte) {
	steps, values := w.kernel.steps, w.values
	left := w.kernel.blocks
	w.ahead = w.ahead[:0]
	for i := range steps {
		s := &steps[i]
		dst := w.register(s.register, s.Type, n)
		switch s.Kind {
		case ir.Apply, ir.Convert:
			if final != nil && i == len(steps)-1 {
				dst = final
			}
			var args [3][]byte
			for j, arg := range s.Operands() {
				args[j] = values[arg]
			}
			w.prefetchShare(left)
			left--
			s.block(dst, args[0], args[1], args[2])
		case ir.Load:
			dst = w.load(dst, s)
		case ir.Index, ir.Uniform:
			w.generate(dst, s)
		case ir.Gather:
			w.gather(dst, s)
		}
		values[i] = dst
	}
}

// prefetchShare asks for one of the given number of parts, since a core stalls if asked for all at once.
func (w *worker) prefetchShare(parts int) {
	for i, memory := range w.ahead {
		share := min((len(memory)/parts+63)&^63, len(memory))
		simd.Prefetch(memory[:share])
		w.ahead[i] = memory[share:]
	}
}

func (w *worker) load(dst []byte, s *step) []byte {
	view := &w.launch.Views[s.View]
	// A value that is stored as it is must be copied, or another output could overwrite it first.
	if memory := w.direct(s.View, s.Type); memory != nil && !s.snapshot {
		if w.prefetches {
			w.ahead = append(w.ahead, memory[len(memory):min(2*len(memory), cap(memory))])
		}
		return memory
	}
	if w.phase >= 0 {
		base, offsets := w.patterned(s.View)
		simd.Gather(s.Type.Size(), dst, view.Buffer.Host, base, offsets)
		return dst
	}
	for i := range w.rows {
		r := &w.rows[i]
		at, stride := w.walk(view, r)
		simd.CopyStrided(s.Type.Size(), r.end-r.start, simd.Run{Memory: dst, At: int64(r.start), Stride: 1}, simd.Run{Memory: view.Buffer.Host, At: at, Stride: stride})
	}
	return dst
}

// gather copies whole runs where it can, as when rows are picked from a matrix.
func (w *worker) gather(dst []byte, s *step) {
	view, positions, size := &w.launch.Views[s.View], ir.Elements[int64](w.values[s.Args[0]]), s.Type.Size()
	if w.phase >= 0 || w.kernel.steps[s.Args[0]].access != ir.Dense {
		simd.Gather(size, dst, view.Buffer.Host, view.Offset, positions)
		return
	}
	for i := range w.rows {
		r := &w.rows[i]
		copy(dst[r.start*size:r.end*size], view.Buffer.Host[(view.Offset+positions[r.start])*int64(size):])
	}
}

func (w *worker) generate(dst []byte, s *step) {
	if w.phase < 0 {
		for i := range w.rows {
			r := &w.rows[i]
			at, stride := w.walk(&w.launch.Views[s.View], r)
			w.generateRun(dst[r.start*s.Type.Size():r.end*s.Type.Size()], s, at, stride)
		}
		return
	}
	switch base, offsets := w.patterned(s.View); {
	case w.pattern.dense[s.View]:
		w.generateRun(dst, s, base+offsets[0], 1)
	case s.Type == ir.I64:
		positions := ir.Elements[int64](dst)
		for i, offset := range offsets {
			positions[i] = base + offset
		}
	default:
		for i, offset := range offsets {
			w.generateRun(dst[i*s.Type.Size():][:s.Type.Size()], s, base+offset, 1)
		}
	}
}

func (w *worker) generateRun(dst []byte, s *step, at, stride int64) {
	switch s.Type {
	case ir.I64:
		simd.Iota(ir.Elements[int64](dst), at, stride)
	case ir.F32:
		uniform(ir.Elements[float32](dst), w.launch.Scalars[s.Scalar], at, stride)
	default:
		uniform(ir.Elements[float64](dst), w.launch.Scalars[s.Scalar], at, stride)
	}
}

func uniform[T simd.Float](dst []T, stream ir.Scalar, at, stride int64) {
	if stride == 1 {
		simd.Uniform(dst, stream[0], stream[1], uint64(at))
		return
	}
	for i := range dst {
		simd.Uniform(dst[i:i+1], stream[0], stream[1], uint64(at+int64(i)*stride))
	}
}

// store computes a block and hands it to the Store or Scatter sink.
func (w *worker) store(at int64, n int) {
	p := w.kernel.program
	w.locate(at, n)
	// Only the last instruction may write straight to an array, as an earlier one could overwrite
	// elements that are still to be read.
	var final []byte
	last, written := len(p.Instrs)-1, -1
	if p.Sink == ir.Store && !w.streams && w.kernel.steps[last].block != nil {
		for i, out := range p.Outputs {
			if int(out.Value) == last {
				final = w.direct(out.View, p.OutputType(i))
				if final != nil {
					written = i
				}
				break
			}
		}
	}
	w.evaluate(n, final)
	for i, out := range p.Outputs {
		view, t := &w.launch.Views[out.View], p.OutputType(i)
		switch {
		case i == written:
		case p.Sink == ir.Scatter:
			simd.Scatter(t.Size(), view.Buffer.Host, w.values[out.Value], view.Offset, ir.Elements[int64](w.values[p.At]), 0)
		case w.streams && w.direct(out.View, t) != nil:
			simd.Stream(w.direct(out.View, t), w.values[out.Value])
		case w.phase >= 0:
			base, offsets := w.patterned(out.View)
			simd.Scatter(t.Size(), view.Buffer.Host, w.values[out.Value], base, offsets, math.MinInt64)
		default:
			for j := range w.rows {
				r := &w.rows[j]
				at, stride := w.walk(view, r)
				simd.CopyStrided(t.Size(), r.end-r.start, simd.Run{Memory: view.Buffer.Host, At: at, Stride: stride}, simd.Run{Memory: w.values[out.Value], At: int64(r.start), Stride: 1})
			}
		}
	}
}

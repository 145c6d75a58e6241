package cpu

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/lir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/maths"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/kernels/vector"
)

// Fused is the code of a fused program. It does a box: a range of each axis, with the axes in any order, of which the
// last is that of the rows. Its frame has the box's lengths, then each view's start and strides, then the scalars.
// A stride counts bytes, except along the rows and for a view that has no buffer.
//
// A ReduceInner combines along the rows, and a ReduceOuter along the first axis. Their output is a view like any other.
type Fused struct {
	// OnBuilt is that of machine.Lazy.
	OnBuilt func(time.Duration)

	program  *ir.Program
	table    *ops.Table
	target   machine.Target
	powers   []uint16 // the scalars that are exponents
	key      []byte
	variants []variant
}

// Shape is what a launch says about the code that suits it.
type Shape struct {
	Strides []int64 // of each view along the rows
	Scalars []ir.Scalar
	Columns int64
	Rows    int64
	// Uncached is set if the arrays fit in no cache, and Streams if the outputs are also alike enough to be written past it.
	Uncached, Streams bool
}

type variant struct {
	key     string
	routine *machine.Lazy
}

// otherStride stands for any that the code does not know.
const otherStride = 2

// NewFused keeps the program.
func NewFused(p *ir.Program, table *ops.Table, target machine.Target) *Fused {
	f := &Fused{program: p, table: table, target: target}
	for i := range p.Instrs {
		if in := &p.Instrs[i]; in.Kind == ir.Apply && table.Ops()[in.Op].Code() == ops.Pow && p.Instrs[in.Args[1]].Kind == ir.Constant {
			f.powers = append(f.powers, in.Args[1])
		}
	}
	return f
}

// ViewWord is where a view starts in the frame, and ScalarWord where a scalar does.
func (f *Fused) ViewWord(view int) int { return f.program.Rank + view*(1+f.program.Rank) }

func (f *Fused) ScalarWord(scalar int) int { return f.ViewWord(len(f.program.Views)) + 2*scalar }

// Routine gives the code for a shape. One goroutine may ask at a time.
func (f *Fused) Routine(s *Shape) *machine.Routine {
	loops := f.loopsFor(s)
	key := append(f.key[:0], byte(loops), flag(s.Uncached), flag(s.Streams))
	for _, stride := range s.Strides {
		if stride < -1 || stride > 1 {
			stride = otherStride
		}
		key = append(key, byte(stride))
	}
	for _, power := range f.powers {
		if exponent, is := f.shortPower(power, s); is {
			key = binary.LittleEndian.AppendUint16(key, uint16(int16(2*exponent)))
		} else {
			key = append(key, 0, 0x80)
		}
	}
	f.key = key
	i := slices.IndexFunc(f.variants, func(v variant) bool { return v.key == string(key) })
	if i < 0 {
		i, f.variants = len(f.variants), append(f.variants, f.newVariant(s, loops))
	}
	return f.variants[i].routine.For(s.Columns * s.Rows)
}

// loopsFor is how many widths of loop repay their code: single iterations alone, the widest too, or one between as well.
func (f *Fused) loopsFor(s *Shape) int {
	const tiny, longRow = 16, 256 // elements
	switch {
	case f.program.Sink == ir.ReduceInner && s.Columns >= runningBytes/int64(f.program.OutputType(0).Size()):
		return 2
	case s.Columns < fewLanes || s.Columns*s.Rows < tiny:
		return 1
	case s.Rows == 1 || s.Columns >= longRow:
		return 2
	}
	return 3
}

func flag(set bool) byte {
	if set {
		return 1
	}
	return 0
}

// shortPower gives an exponent for which code of its own is several times faster.
func (f *Fused) shortPower(instr uint16, s *Shape) (exponent float64, is bool) {
	in := &f.program.Instrs[instr]
	z := s.Scalars[in.Scalar].Value(in.Type)
	return real(z), imag(z) == 0 && real(z) != 0 && maths.IsShortPower(real(z))
}

func (f *Fused) newVariant(s *Shape, loops int) variant {
	own := *s
	own.Strides, own.Scalars = slices.Clone(s.Strides), slices.Clone(s.Scalars)
	return variant{string(f.key), &machine.Lazy{Target: f.target, OnBuilt: f.OnBuilt, Write: func() *lir.Function { return f.Function(&own, loops) }}}
}

func (f *Fused) work(strides []int64) (w work) {
	p := f.program
	isDense := func(view uint16) bool { return strides[view] >= -1 && strides[view] <= 1 }
	gathers := make([]int, len(p.Instrs)) // that each instruction waits for, one after another
	for i := range p.Instrs {
		in := &p.Instrs[i]
		for _, arg := range in.Operands() {
			gathers[i] = max(gathers[i], gathers[arg])
		}
		switch in.Kind {
		case ir.Load:
			w.access(in.Type, isDense(in.View))
		case ir.Gather:
			w.access(in.Type, f.countsUp(in.Args[0], strides))
			gathers[i]++
			w.isChain = w.isChain || gathers[i] >= chainOfGathers
		case ir.Uniform:
			w.random(in.Type)
		case ir.Apply:
			w.apply(&f.table.Ops()[in.Op], ops.WorkingType(p, in))
		case ir.Convert:
			w.operations++
			w.note(in.Type)
		}
	}
	for i, out := range p.Outputs {
		w.access(p.OutputType(i), p.Sink != ir.Scatter && isDense(out.View))
	}
	return w
}

// countsUp reports whether a position goes up by at most one along a row, as when rows are picked from a matrix.
func (f *Fused) countsUp(instr uint16, strides []int64) bool {
	steps := make([]int64, instr+1) // or otherStride
	for i := range steps {
		in := &f.program.Instrs[i]
		for _, arg := range in.Operands() {
			steps[i] += steps[arg]
		}
		switch {
		case in.Kind == ir.Index && (strides[in.View] == 0 || strides[in.View] == 1):
			steps[i] = strides[in.View]
		case in.Kind <= ir.Uniform && in.Kind != ir.Constant && strides[in.View] != 0,
			steps[i] > 1, steps[i] == 1 && (in.Kind != ir.Apply || f.table.Ops()[in.Op].Code() != ops.Add):
			steps[i] = otherStride
		}
	}
	return steps[instr] != otherStride
}

// Cost is about the time of an element, in that of a simple operation on a vector's lane.
func (f *Fused) Cost(strides []int64) (cost int64, isHeavy bool) {
	w := f.work(strides)
	return w.cost(), w.operations >= heavyWork
}

// Function writes the code for a shape, with at most so many widths of loop.
func (f *Fused) Function(s *Shape, loops int) *lir.Function {
	b := vector.NewBuilder(f.target.VectorBytes(), f.ScalarWord(f.program.Scalars))
	w := &fusedWriter{Fused: f, Shape: s, b: b, values: make([]operand, len(f.program.Instrs)), widths: []int{1}}
	if work := f.work(s.Strides); loops > 1 && (work.gainsByLanes() || f.program.Reduces()) {
		w.widths = widths(work.lanes(b, f.target.Registers()))
	}
	if len(w.widths) > loops {
		w.widths = slices.Delete(w.widths, 1, 2)
	}
	w.write()
	return b.Finish()
}

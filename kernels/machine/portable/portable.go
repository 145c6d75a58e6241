// Package portable interprets functions of package lir. It serves the systems that have no encoder, and code that runs
// too seldom to repay one. It is also the reference that the encoders are tested against.
package portable

import (
	"unsafe"

	"github.com/clrepl/clrepl/kernels/lir"
)

// VectorBytes is the widest register. So many lanes share the cost of finding out what an instruction does.
const VectorBytes = 256

// Program keeps every register at its home.
type Program struct {
	steps      []step
	pool       []byte
	Resumes    []int // as in lir.Code
	FrameBytes int
}

// step is an instruction with the offsets of its registers. Those in the pool are inverted, and a jump's Imm is a step.
type step struct {
	lir.Instr
	dst     int32
	args    [4]int32
	sources []uint8 // see sourcesOf
}

// New takes an optimised function. An operand that an instruction lacks stands for the start of the frame.
func New(f *lir.Function) *Program {
	a := f.Allocate(lir.Machine{})
	p := &Program{steps: make([]step, 0, len(a.Code)), Resumes: make([]int, len(f.Requests)), FrameBytes: max(a.FrameBytes, VectorBytes)}
	labels := make([]int64, f.Labels)
	for _, in := range a.Code {
		switch in.Op {
		case lir.Label:
			labels[in.Imm] = int64(len(p.steps))
			continue
		case lir.LoopBegin, lir.LoopEnd, lir.Prefetch, lir.Fence:
			continue
		case lir.Yield:
			p.Resumes[in.Imm] = len(p.steps) + 1
		}
		s := step{Instr: in, dst: a.Home(in.Dst)}
		if in.Op >= lir.Even && in.Op <= lir.Reverse {
			s.sources = sourcesOf(&in)
		}
		for i, arg := range in.Args {
			s.args[i] = a.Home(arg)
			if a.Registers[arg].InPool() {
				s.args[i] = ^s.args[i]
			}
		}
		p.steps = append(p.steps, s)
	}
	for i := range p.steps {
		if s := &p.steps[i]; s.Op == lir.Jump || s.Op == lir.Branch {
			s.Imm = labels[s.Imm]
		}
	}
	p.pool = append(a.Pool, make([]byte, 8)...)
	return p
}

// machine is the memory of one run.
type machine struct{ frame, pool unsafe.Pointer }

func (m machine) at(offset int32) unsafe.Pointer {
	if offset < 0 {
		return unsafe.Add(m.pool, ^offset)
	}
	return unsafe.Add(m.frame, offset)
}

func (m machine) word(offset int32) uint64 { return *(*uint64)(m.at(offset)) }

// Run starts at a step, and gives what machine code would.
func (p *Program) Run(at int, frame unsafe.Pointer) int {
	for m := (machine{frame, unsafe.Pointer(&p.pool[0])}); ; {
		s := &p.steps[at]
		at++
		switch {
		case s.Op <= lir.ToWord:
			m.compute(s)
		case s.Op <= lir.Reverse:
			m.shuffle(s)
		case s.Op <= lir.Stream:
			m.access(s)
		case s.Op == lir.Jump, s.Op == lir.Branch && m.holdsAnywhere(s) == s.Sense:
			at = int(s.Imm)
		case s.Op == lir.Yield:
			return int(s.Imm)
		case s.Op == lir.Return:
			return lir.Done
		}
	}
}

func lane(p unsafe.Pointer, size, i int) uint64 {
	switch size {
	case 8:
		return *(*uint64)(unsafe.Add(p, 8*i))
	case 4:
		return uint64(*(*uint32)(unsafe.Add(p, 4*i)))
	}
	return uint64(*(*uint8)(unsafe.Add(p, i)))
}

func setLane(p unsafe.Pointer, size, i int, x uint64) {
	switch size {
	case 8:
		*(*uint64)(unsafe.Add(p, 8*i)) = x
	case 4:
		*(*uint32)(unsafe.Add(p, 4*i)) = uint32(x)
	default:
		*(*uint8)(unsafe.Add(p, i)) = uint8(x)
	}
}

func bytesAt(p unsafe.Pointer, size int) []byte { return unsafe.Slice((*byte)(p), size) }

func (m machine) holdsAnywhere(s *step) bool {
	x, y, size := m.at(s.args[0]), m.at(s.args[1]), s.From.Size()
	for i := range int(s.Lanes) {
		if s.Holds(lane(x, size, i), lane(y, size, i)) {
			return true
		}
	}
	return false
}

func (m machine) compute(s *step) {
	dst, x, y, z, w, lanes := m.at(s.dst), m.at(s.args[0]), m.at(s.args[1]), m.at(s.args[2]), m.at(s.args[3]), int(s.Lanes)
	if quickly(s, dst, x, y, z, w) {
		return
	}
	size, source := s.Type.Size(), s.Type.Size()
	if s.Op >= lir.Compare {
		source = s.From.Size()
	}
	if s.Op == lir.Convert && size > source { // backwards, since the result may have its operand's home
		for i := lanes - 1; i >= 0; i-- {
			setLane(dst, size, i, s.Evaluate(lane(x, source, i), 0, 0, 0))
		}
		return
	}
	for i := range lanes {
		setLane(dst, size, i, s.Evaluate(lane(x, source, i), lane(y, source, i), lane(z, size, i), lane(w, size, i)))
	}
}

// sourcesOf says which piece of the operands goes to each place, in an instruction from Even on. Those of the second
// operand count from VectorBytes/4.
func sourcesOf(in *lir.Instr) (sources []uint8) {
	pieces, block := int(in.Lanes), lir.LeastVector/in.Type.Size()
	if in.Op == lir.Deal || in.Op == lir.Riffle {
		pieces = in.Bytes() / 8
	}
	for i := range pieces {
		source := in.Op.Source(i, pieces)
		if in.Op < lir.Deal {
			source = in.Op.Source(i%block, block)
			source = i&-block + source%block + source/block*VectorBytes/4
		}
		sources = append(sources, uint8(source))
	}
	return sources
}

func (m machine) shuffle(s *step) {
	dst, x, y, size := m.at(s.dst), m.at(s.args[0]), m.at(s.args[1]), s.Bytes()
	switch {
	case s.Op == lir.Splat:
		splat(dst, s, x)
	case s.Op == lir.Upper:
		copy(bytesAt(dst, size), bytesAt(unsafe.Add(x, size), size))
	case s.Op == lir.Join:
		var low [VectorBytes / 2]byte
		copy(low[:], bytesAt(x, size/2))
		copy(bytesAt(dst, size)[size/2:], bytesAt(y, size/2))
		copy(bytesAt(dst, size/2), low[:])
	case size/len(s.sources) == 8:
		permute[uint64](dst, x, y, s.sources)
	default:
		permute[uint32](dst, x, y, s.sources)
	}
}

func permute[T uint32 | uint64](dst, x, y unsafe.Pointer, sources []uint8) {
	var both [VectorBytes / 2]T
	copy(both[:], unsafe.Slice((*T)(x), len(sources)))
	copy(both[VectorBytes/4:], unsafe.Slice((*T)(y), len(sources)))
	for i, to := 0, unsafe.Slice((*T)(dst), len(sources)); i < len(to); i++ {
		to[i] = both[sources[i]%(VectorBytes/2)]
	}
}

func splat(dst unsafe.Pointer, s *step, from unsafe.Pointer) {
	pattern := lane(from, s.Type.Size(), 0) * (^uint64(0) / s.Type.Ones())
	for i, to := 0, unsafe.Slice((*uint64)(dst), (s.Bytes()+7)/8); i < len(to); i++ {
		to[i] = pattern
	}
}

func (m machine) access(s *step) {
	address, dst, size := uint64(uintptr(m.frame)), m.at(s.dst), s.Bytes()
	if s.Args[0] != 0 {
		address = m.word(s.args[0])
	}
	if s.Args[1] != 0 {
		address += m.word(s.args[1]) << s.Scale
	}
	address += uint64(s.Imm)
	if s.Op == lir.Address {
		setLane(dst, size, 0, address)
		return
	}
	at := *(*unsafe.Pointer)(unsafe.Pointer(&address))
	switch isByte := s.Type == lir.Word && s.From == lir.I8; {
	case s.Op == lir.Load && isByte:
		setLane(dst, size, 0, lane(at, 1, 0))
	case s.Op == lir.Load:
		copy(bytesAt(dst, size), bytesAt(at, size))
	case s.Op == lir.LoadSplat:
		splat(dst, s, at)
	case s.Op == lir.LoadLane:
		kept := size - s.Type.Size()
		copy(bytesAt(dst, kept), bytesAt(m.at(s.args[2]), kept))
		setLane(dst, s.Type.Size(), int(s.Lanes)-1, lane(at, s.Type.Size(), 0))
	case isByte:
		setLane(at, 1, 0, m.word(s.args[2]))
	default:
		copy(bytesAt(at, size), bytesAt(m.at(s.args[2]), size))
	}
}

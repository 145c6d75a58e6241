// Package vector is the portable form in which the processor's code is written: Go functions that compute on Values,
// and so have a Builder write instructions. A Value has any power of two of lanes, whatever registers the target has.
//
//	func square(x vector.Value) vector.Value { return x.Mul(x) }
//
// As it goes the Builder folds constants, reuses common subexpressions, and hoists values out of loops. So a function
// that is written for the general case becomes simpler by itself where an operand is a constant or has one lane.
package vector

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/lir"
)

// Builder writes one function.
type Builder struct {
	f           *lir.Function
	vectorBytes int
	nodes       []node // every instruction, in the order written; the first is none
	facts       []fact // of each register
	current     *block
	constants   map[constantKey]lir.Reg
	spare       []lir.Reg // room for the registers of Values
	scratch     int       // the place in the frame through which lanes are taken apart, or 0
}

// node is an instruction in a list.
type node struct {
	lir.Instr
	next int32
}

// list is instructions in the order in which they run. Joining two copies nothing.
type list struct{ first, last int32 }

// block is instructions that control enters only at the top.
type block struct {
	code        list
	outer       *block
	depth       int
	loops       int  // around it
	repeats     bool // it is a loop's body
	conditional bool
	cold        bool
	closed      bool
}

// fact is what is known of a register.
type fact struct {
	block      *block
	definition int32 // its node, if it depends on nothing but its operands
	// The values that have this register as their newest operand form a list, which is searched for common subexpressions.
	latestUser, earlierUser lir.Reg
}

type constantKey struct {
	bits  uint64
	bytes int16
	role  lir.Role
}

// NewBuilder starts a function for registers of so many bytes. The first words of its frame are for the caller.
func NewBuilder(vectorBytes, words int) *Builder {
	b := &Builder{f: &lir.Function{Reserved: 8 * max(words, 1)}, vectorBytes: vectorBytes, current: &block{}, constants: map[constantKey]lir.Reg{}}
	b.nodes = append(roomy(b.nodes), node{})
	b.register(lir.Register{}, b.current)
	b.Mark(b.Label())
	return b
}

// Finish gives the function, optimised.
func (b *Builder) Finish() *lir.Function {
	b.emit(lir.Instr{Op: lir.Return})
	b.f.Code = make([]lir.Instr, 0, len(b.nodes))
	for at := b.current.code.first; at != 0; at = b.nodes[at].next {
		b.f.Code = append(b.f.Code, b.nodes[at].Instr)
	}
	b.f.Optimize()
	return b.f
}

// Lanes is how many of a type fill a register.
func (b *Builder) Lanes(t Type) int { return b.vectorBytes / t.Size() }

// reserve gives the offset of some new bytes in the frame.
func (b *Builder) reserve(size int) int {
	at := (b.f.Reserved + lir.Alignment - 1) &^ (lir.Alignment - 1)
	b.f.Reserved = at + size
	return at
}

// roomy makes room for one more element. It doubles, since the copying of append's smaller steps would take much of a compilation's time.
func roomy[T node | fact | lir.Register](s []T) []T {
	const least = 64
	if len(s) < cap(s) {
		return s
	}
	return slices.Grow(s, max(len(s), least))
}

func (b *Builder) definition(r lir.Reg) *lir.Instr { return &b.nodes[b.facts[r].definition].Instr }

func (b *Builder) register(r lir.Register, in *block) lir.Reg {
	b.facts, b.f.Registers = append(roomy(b.facts), fact{block: in}), roomy(b.f.Registers)
	return b.f.NewRegister(r)
}

func registerFor(role lir.Role, t Type, lanes int) lir.Register {
	if t == Word {
		return lir.Register{Role: role, IsWord: true, Bytes: 8}
	}
	return lir.Register{Role: role, Bytes: int16(max(lanes*t.Size(), lir.LeastVector))}
}

func (b *Builder) root() *block { return b.facts[0].block }

// constant gives a register with a pattern of 64 bits in it, or with the numbers of its lanes. All that have several lanes are
// as wide as can be, so that loops of several widths share them.
func (b *Builder) constant(role lir.Role, t Type, lanes int, bits uint64) lir.Reg {
	if lanes > 1 {
		lanes = b.Lanes(t)
	}
	r := registerFor(role, t, lanes)
	key := constantKey{bits, r.Bytes, role}
	if b.constants[key] == 0 {
		r.Bits = bits
		b.constants[key] = b.register(r, b.root())
	}
	return b.constants[key]
}

func (b *Builder) lane(t Type, lanes int, bits uint64) lir.Reg {
	return b.constant(lir.Constant, t, lanes, bits&t.Ones()*(^uint64(0)/t.Ones()))
}

// known gives the pattern of a register that is a constant.
func (b *Builder) known(r lir.Reg) (bits uint64, is bool) {
	return b.f.Registers[r].Bits, b.f.Registers[r].Role == lir.Constant
}

func (b *Builder) emit(in lir.Instr) { b.emitIn(b.current, in) }

func (b *Builder) emitIn(place *block, in lir.Instr) (at int32) {
	in.Cold, at = place.cold, int32(len(b.nodes))
	b.nodes = append(roomy(b.nodes), node{Instr: in})
	b.join(&place.code, list{at, at})
	return at
}

func (b *Builder) join(front *list, back list) {
	switch {
	case front.first == 0:
		*front = back
	case back.first != 0:
		b.nodes[front.last].next, front.last = back.first, back.last
	}
}

// compute writes an instruction whose result depends on when it runs.
func (b *Builder) compute(in lir.Instr) lir.Reg {
	in.Dst = b.register(registerFor(lir.Temporary, in.Type, int(in.Lanes)), b.current)
	b.emit(in)
	return in.Dst
}

// pure gives the result of an instruction that depends on its operands alone.
func (b *Builder) pure(in lir.Instr) lir.Reg {
	// searched bounds the time for a value that very many others are made from.
	const searched = 24
	if r := b.simplified(&in); r != 0 {
		return r
	}
	newest := slices.Max(in.Args[:])
	for r, n := b.facts[newest].latestUser, 0; r != 0 && n < searched; r, n = b.facts[r].earlierUser, n+1 {
		in.Dst, in.Cold = r, b.facts[r].block.cold
		if *b.definition(r) == in && !b.facts[r].block.closed {
			return r
		}
	}
	place := b.placeFor(&in)
	r := b.register(registerFor(lir.Temporary, in.Type, int(in.Lanes)), place)
	in.Dst = r
	b.facts[r].definition, b.facts[r].earlierUser, b.facts[newest].latestUser = b.emitIn(place, in), b.facts[newest].latestUser, r
	return r
}

// placeFor finds the block before the outermost loop in which the operands do not change. Only what costs next to
// nothing leaves a branch for that, and a division of words, which may trap, stays where it is.
func (b *Builder) placeFor(in *lir.Instr) *block {
	depth, place := 0, b.current
	for _, arg := range in.Args {
		depth = max(depth, b.facts[arg].block.depth)
	}
	cheap := in.Op == lir.Splat || in.Op == lir.Address || in.Op == lir.FromWord
	for at := place; at.depth > depth && !at.cold && (cheap || !at.conditional) && (in.Op != lir.Div || in.Type != Word); at = at.outer {
		if at.repeats {
			place = at.outer
		}
	}
	return place
}

// inside gives the instructions that fill writes in a new block. Those that are hoisted land in the blocks around it.
func (b *Builder) inside(in block, fill func()) list {
	outer := b.current
	in.outer, in.depth, in.loops, in.cold = outer, outer.depth+1, outer.loops, in.cold || outer.cold
	if in.repeats {
		in.loops++
	}
	b.current = &in
	fill()
	b.current, in.closed = outer, true
	return in.code
}

func (b *Builder) place(code list) { b.join(&b.current.code, code) }

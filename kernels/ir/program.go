package ir

// MaxRank is the most dimensions that an array, and so a loop, has.
const MaxRank = 8

// OpID is a row number in the operation table.
type OpID uint8

// Kind says where an instruction's value comes from.
type Kind uint8

// The kinds of instruction.
const (
	Load     Kind = iota // the element of View
	Constant             // the number in Scalar
	Index                // the position that View addresses, as an I64; the view has no buffer
	Uniform              // the random number at that position in the stream whose seed and number are in Scalar
	Convert              // Args[0] in another type, or a copy of it
	Apply                // Op on Args
	Gather               // the element of View's buffer at View's offset plus Args[0], which is in range
)

// Instr computes one value for every element of the loop. Args are earlier instructions.
type Instr struct {
	Kind   Kind
	Type   Type
	Op     OpID
	Arity  uint8
	Args   [3]uint16
	View   uint16
	Scalar uint16
}

// Operands lists the instructions that this one reads.
func (in *Instr) Operands() []uint16 { return in.Args[:in.Arity] }

// Access is how a view moves along the loop's innermost dimension.
type Access uint8

// The kinds of access.
const (
	Dense   Access = iota // stride 1
	Splat                 // stride 0
	Strided               // any other stride
	Lookup                // addressed by a computed position, not by the loop
)

// Sink is what a program does with its outputs.
type Sink uint8

// The sinks. A reduction leaves Launch.Parts partial results for each kept position, densely.
const (
	Store       Sink = iota // write each output through its view
	Scatter                 // write the output at its view's offset plus Program.At, unless that is negative
	ReduceInner             // keep the first Kept dimensions and combine the rest, giving [kept][parts]
	ReduceOuter             // combine the first dimension and keep the rest, giving [parts][kept]
)

// Output sends an instruction's value to a view.
type Output struct {
	Value, View uint16
}

// Program is the structure of one fused loop. It holds no number, length or offset, so one
// program serves many launches.
type Program struct {
	Rank    int
	Views   []Access
	Scalars int
	Instrs  []Instr
	Outputs []Output // only Store has several
	Sink    Sink
	At      uint16 // Scatter: the instruction that gives positions, no two the same
	Kept    int    // ReduceInner
	Combine OpID   // reductions; its identity is the last scalar
	// Framed is set for a Store whose one output is a box, with dense rows, in a dense array that starts its buffer.
	// The rest of that array is copied from the same positions of the view before the output's, a Lookup.
	Framed bool
}

// Reduces reports whether the sink is a reduction.
func (p *Program) Reduces() bool { return p.Sink == ReduceInner || p.Sink == ReduceOuter }

// OutputType is the type of the i-th output.
func (p *Program) OutputType(i int) Type { return p.Instrs[p.Outputs[i].Value].Type }

// AppendKey appends bytes that are equal for two programs exactly when the programs are.
func (p *Program) AppendKey(key []byte) []byte {
	key = append(key, byte(p.Rank), byte(p.Sink), byte(p.Kept), byte(p.Combine), 0)
	if p.Framed {
		key[len(key)-1] = 1
	}
	key = appendWords(key, p.At, uint16(len(p.Views)), uint16(len(p.Outputs)))
	for _, access := range p.Views {
		key = append(key, byte(access))
	}
	for _, out := range p.Outputs {
		key = appendWords(key, out.Value, out.View)
	}
	for i := range p.Instrs {
		in := &p.Instrs[i]
		key = append(key, byte(in.Kind), byte(in.Type), byte(in.Op))
		key = appendWords(key, in.Args[0], in.Args[1], in.Args[2], in.View, in.Scalar)
	}
	return key
}

func appendWords(key []byte, words ...uint16) []byte {
	for _, word := range words {
		key = append(key, byte(word), byte(word>>8))
	}
	return key
}

// Clone gives a program that shares no memory with p.
func (p *Program) Clone() *Program {
	clone := *p
	clone.Views = append([]Access(nil), p.Views...)
	clone.Instrs = append([]Instr(nil), p.Instrs...)
	clone.Outputs = append([]Output(nil), p.Outputs...)
	return &clone
}

// View maps a loop position to an element: Offset plus each coordinate times its stride.
type View struct {
	Buffer  *Buffer
	Offset  int64
	Strides [MaxRank]int64
}

// Launch is the arguments of one run of a program. No dimension is 0.
type Launch struct {
	Dims    [MaxRank]int64
	Views   []View
	Scalars []Scalar
	Parts   int64 // reductions: what Engine.Parts asked for
	// FrameSize is the elements in the whole array that a Framed program writes.
	FrameSize int64

	// Stop is closed to abandon the launch with ErrInterrupted. It is nil for a write in
	// place, which must not be left half done.
	Stop <-chan struct{}
	// StopBefore does the same while nothing has been written, so even a write in place has it.
	StopBefore <-chan struct{}
}

// Extent splits the loop into kept positions and the elements combined into each.
// A program that does not reduce keeps them all.
func (p *Program) Extent(l *Launch) (kept, combined int64) {
	switch p.Sink {
	case ReduceInner:
		return Product(l.Dims[:p.Kept]), Product(l.Dims[p.Kept:p.Rank])
	case ReduceOuter:
		return Product(l.Dims[1:p.Rank]), l.Dims[0]
	}
	return Product(l.Dims[:p.Rank]), 1
}

// Product multiplies sizes.
func Product[Size int | int64](sizes []Size) Size {
	product := Size(1)
	for _, size := range sizes {
		product *= size
	}
	return product
}

// CeilDiv divides and rounds up.
func CeilDiv(a, b int64) int64 { return (a + b - 1) / b }

// LastUses gives, for each instruction, the last one that reads it, or len(Instrs) if the sink does.
func (p *Program) LastUses() []int {
	last := make([]int, len(p.Instrs))
	for i := range p.Instrs {
		for _, arg := range p.Instrs[i].Operands() {
			last[arg] = i
		}
	}
	for _, out := range p.Outputs {
		last[out.Value] = len(p.Instrs)
	}
	if p.Sink == Scatter {
		last[p.At] = len(p.Instrs)
	}
	return last
}

// Package lir is the low-level intermediate form of the processor's code generator: a list of instructions on any
// number of registers, which is the same for every instruction set. A register holds a Word, or the lanes of a vector.
// Optimize improves a Function, and Allocate gives its registers their places, after which an encoder needs no analysis.
// Package vector writes functions, and package machine runs them.
package lir

// Type is that of a Word, or of the lanes of a vector.
type Type uint8

// The types. A Word is 64 bits in a general register. All others are in vector registers, even if there is one lane.
const (
	Word Type = iota
	I8
	I32
	I64
	F32
	F64
)

// Size is in bytes.
func (t Type) Size() int { return int("\x08\x01\x04\x08\x04\x08"[t]) }

// IsFloat reports whether t is F32 or F64.
func (t Type) IsFloat() bool { return t >= F32 }

// Integer is the integer type of the same size.
func (t Type) Integer() Type {
	if t.IsFloat() {
		return t - (F32 - I32)
	}
	return t
}

// Op is what an instruction does.
type Op uint8

// These work on each lane by itself. Evaluate defines them.
const (
	Move     Op = iota
	Add         // all types
	Sub         // all types
	Mul         // floats and words
	Div         // floats, and words by a divisor other than 0 and -1
	MulHigh     // the upper half of the signed product of words
	Mul32       // I64: the product of the lower halves, unsigned
	Sqrt        // floats, as are those up to Round
	MulAdd      // Args[0]*Args[1] + Args[2], rounded once. If Loose, it may be rounded twice
	MulSub      // Args[2] - Args[0]*Args[1], likewise
	Min         // passes on a NaN in Args[1]; a NaN in Args[0], or two zeros, give either operand
	Max         // likewise
	Minimum     // passes on any NaN, and puts -0 below 0
	Maximum     // likewise
	Round       // in the Rounding that Imm gives
	And         // all types
	Or          // all types
	Xor         // all types
	AndNot      // Args[0] &^ Args[1]
	Shl         // by less than the type's bits. I32 needs a constant count
	Shr         // likewise, shifting zeros in
	Sar         // of words, shifting the sign in
	Compare     // Cond on Args[0] and Args[1]. A word becomes 0 or 1, and a lane all zeros or all ones
	Select      // Args[2] where Cond holds, and else Args[3]
	Convert     // between F32 and F64, a word and a float in its range, or integer lanes whose value fits both
	FromWord    // a word's bits into the first lane
	ToWord      // the first 64 bits of a vector
)

// These move lanes. Those from Even to ZipHigh work within each block of 16 bytes, on lanes of 4 or 8.
const (
	Splat   Op = iota + ToWord + 1 // the first lane into all
	Upper                          // the upper half of twice as many lanes. The lower half needs no instruction
	Join                           // two halves
	Even                           // the even lanes of Args[0], then those of Args[1]
	Odd                            // likewise
	ZipLow                         // the lanes of the lower halves of Args[0] and Args[1], in turn
	ZipHigh                        // likewise
	Deal                           // the even pieces of 8 bytes, then the odd ones
	Riffle                         // undoes Deal
	Reverse                        // lanes of 4 or 8 bytes
)

// These have the address Args[0] + Args[1]<<Scale + Imm. No Args[0] stands for the frame. A word is a byte in memory if From is I8.
const (
	Address   Op = iota + Reverse + 1 // gives the address itself
	Load                              // as many bytes as the lanes have
	LoadSplat                         // one element into all lanes
	LoadLane                          // Args[2], which has at most 16 bytes, with its last lane from memory
	Store                             // Args[2]
	Stream                            // a Store past the cache, at a multiple of its size
	Prefetch
)

// These steer. Imm is the label, where there is one.
const (
	Fence     Op = iota + Prefetch + 1 // completes each Stream
	Label                              // marks a place
	Jump                               // goes to one
	Branch                             // jumps if Sense says whether Cond holds in some lane
	LoopBegin                          // a value from before it that is read inside lives until the LoopEnd
	LoopEnd
	Push    // puts the values that are needed after the next Pop on the stack that Args[0] points to
	Pop     // takes them off
	Yield   // returns to Go for the Request numbered Imm. The code can go on afterwards
	Return  // ends the function
	Save    // copies Args[0] from its physical register to its home. Only Allocate writes it
	Restore // and back
)

// OnlyComputes reports whether an instruction does nothing but set Dst.
func (op Op) OnlyComputes() bool { return op < Store }

// Cond is a comparison. Flipping the last bit gives the opposite one, which holds for a NaN if the first does not.
type Cond uint8

// The comparisons.
const (
	Equal Cond = iota
	NotEqual
	Less
	NotLess
	LessEqual
	NotLessEqual
	Below // of words, as unsigned
	NotBelow
	IsSet // Args[0] is the result of a Compare. It has no opposite
)

// Rounding is a way to round to a whole number.
type Rounding int64

// The roundings.
const (
	ToEven Rounding = iota
	Down
	Up
	TowardZero
)

// Reg is the number of a register. 0 is none.
type Reg int32

// Instr is one instruction. An operand may have more lanes than it uses, and those of a result beyond Lanes hold anything.
type Instr struct {
	Op    Op
	Type  Type // of the result, or of what is stored
	From  Type // of what is compared or converted
	Cond  Cond
	Lanes uint16
	Scale uint8
	Sense bool
	Loose bool
	Cold  bool // it seldom runs, and is placed after the rest
	Dst   Reg
	Args  [4]Reg
	Imm   int64
}

// Bytes is the size of the lanes that the instruction makes or stores.
func (in *Instr) Bytes() int { return int(in.Lanes) * in.Type.Size() }

// Role says how a register gets its value.
type Role uint8

// The roles.
const (
	Temporary Role = iota // one instruction sets it
	Variable              // several may
	Constant              // Bits, repeated
	Ramp                  // the I64 lanes 0, 1, 2 and so on
	Argument              // the caller puts it in the frame, at Home
	Shared                // a Variable that Go may read and write at Home, whenever the code is not running
)

// Register describes one register.
type Register struct {
	Role   Role
	IsWord bool
	Global bool // Push leaves it out
	Bytes  int16
	Home   int32
	Bits   uint64
}

func (r *Register) isMutable() bool { return r.Role == Variable || r.Role == Shared }

// InPool reports whether the register's home is among the constants, and not in the frame.
func (r *Register) InPool() bool { return r.Role == Constant || r.Role == Ramp }

// Request is what a Yield is for: Work on the frame, or else a Signal to the caller, which is not 0.
type Request struct {
	Work   func(frame []byte)
	Signal int
}

// Function has a frame, which starts with the Reserved bytes whose layout its writer knows. It calls nothing, and has no stack but that of Push.
type Function struct {
	Registers []Register
	Code      []Instr
	Labels    int
	Reserved  int
	Requests  []Request
	// StackBytes is the most that one Push takes. Optimize sets it.
	StackBytes int
}

// NewRegister adds one.
func (f *Function) NewRegister(r Register) Reg {
	f.Registers = append(f.Registers, r)
	return Reg(len(f.Registers) - 1)
}

// Package nest is the loop compiler's intermediate form: loops over single elements, with typed registers and
// structured control flow. A Builder writes a Nest of Stmts, and tests its loops for dependences. An Estimate gives
// the trip counts of one run, and from those a Plan, which says where and how the nest runs on a Machine.
// The package knows no syntax tree, variable or array, and runs nothing.
//
// A nest never reports an error. It is compiled for the usual case, and a Guard tests each assumption before
// the statement of the script has changed anything. If one fails, the nest deoptimises: it leaves by a numbered
// exit, and the interpreter goes on from that statement.
package nest

import (
	"errors"
	"iter"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Reg is the number of a register. 0 is none.
type Reg int32

// Role says how a register gets its value.
type Role uint8

// The roles. Only a Variable is written by more than one statement.
const (
	Value    Role = iota
	Constant      // Register.Value
	Input         // the caller sets it
	Variable
)

// Register describes one register.
type Register struct {
	Type  ir.Type
	Role  Role
	Value ir.Scalar
	Depth int    // of the block that defines it; 0 if it is known before the body starts
	Name  string // in the script, if it has one
	Most  Reg    // bounds a length that depends on memory, for an Estimate
}

// MostBuffers fit among the arguments of a kernel.
const MostBuffers = 110

// Buffer is memory that a nest reads or writes.
type Buffer struct {
	Type    ir.Type
	Name    string
	Written bool
	Owned   bool // it is a variable that the loop may write, and must be dense
	// Capacity is the Input that says how many elements each worker has in a scratch buffer, and 0 for any other.
	Capacity Reg
	Sizes    []Reg // the lengths of the arrays that a scratch buffer must hold, or what the caller needs to fill any other
	Shared   bool  // all workers use one region of it, and do not get one each
	Kept     bool  // the caller may look at it afterwards
	Used     bool  // by some statement
	Zeroed   bool  // it must start as zeros
	Atomic   *Stmt // one of the Scopes that combine into it, if any does
	Mixed    bool  // it is also loaded, stored or combined by another operation
}

// Kind says what a statement does.
type Kind uint8

// The kinds. Those up to Worker only compute Dst.
const (
	Apply   Kind = iota // Op on Args, in the type of the last
	Convert             // Args[0] in the type of Dst
	Below               // 0 <= Args[0] < Args[1], where the second is not negative
	Uniform             // the random number at position Args[2] of stream Args[1], with the seed Args[0]
	Copy                // Args[0], from or to a Variable; or with the derivative of Args[1], if there is one
	Load                // the element of Buffer at Args[0]
	Worker              // a number that no other iteration has at the same time
	Store               // Args[1] to the element of Buffer at Args[0]
	Combine             // Dst = Op(Dst, Args[0]), in any order; Args[1] is the identity
	Guard               // leaves by Exit unless Args[0]
	If                  // Body if Args[0], and Else if not
	Loop                // Body, with Dst going from Args[0] up to Args[1]
	Scope               // Body, once. With an Op, it combines Args[1] into the element of Buffer at Args[0], atomically
	Break               // goes to the end of Target, a Loop or a Scope
	Recurse             // runs the nest's Recursion on Args. Every other register keeps its value
	Call                // has Run.Call do the work of Exit, which may touch any buffer and any of the Results. Dst is what that gives
)

// Order says whether a loop's iterations may depend on each other, and whether the script wrote the loop.
type Order uint8

// The first two are loops of the script. They may be long, so they can be paused, and leave by their Exit if interrupted.
// The others walk an array, and always run to their end.
const (
	Serial      Order = iota // it may carry a dependence
	Independent              // it carries none
	InOrder                  // it may carry a dependence
	AnyOrder                 // it carries none, apart from reductions
)

// Stmt is one statement.
type Stmt struct {
	Kind   Kind
	Dst    Reg
	Args   []Reg
	Op     *ops.Op
	Buffer int
	Exit   int
	Target *Stmt
	Tag    int // see Builder.Tag

	Body, Else []*Stmt
	Rare       bool // the Body of an If seldom runs

	Order    Order
	LiveOuts []LiveOut // of a loop whose iterations may run side by side
	Steps    int       // the interpreter's work for one iteration, in plain operations on numbers
	Product  bool      // the loop is a product of matrices, for which the engines have a kernel
	summary  *summary
}

// LiveOut is a variable of the script that a parallel loop assigns, and that is read after the loop. Vars are the
// registers that hold it. An iteration that assigns them also sets Flag, never to 0, so that the values of the last
// such iteration can be found and kept.
type LiveOut struct {
	Flag Reg
	Vars []Reg
}

// The ways in which a nest ends, apart from its exits, which count from 1.
const (
	Finished = 0
	// Abandoned means that an iteration could not go on while others ran beside it. The buffers then hold nothing of use.
	Abandoned = -1
)

// Requirement is a guard that the prologue computes. The body must not start unless it holds.
type Requirement struct {
	Holds Reg
	Exit  int // of the statement that it stands for, or 0
}

// Nest is a whole program. It has no size or number of the script in it, except for literals.
type Nest struct {
	Registers []Register
	Buffers   []Buffer
	Prologue  []*Stmt // runs on the host, and touches no buffer
	Requires  []Requirement
	Root      *Stmt // the body, which is one loop
	Results   []Reg // the Variables that the caller reads afterwards

	// Limit is the Input that bounds an array whose size the plan could not foresee.
	Limit Reg
	// TimeLoop is set if the script's loop carries arrays elementwise, and has been interchanged with the loop over their
	// elements. Root is then the loop over the elements, and TimeLoop is the script's loop inside it.
	TimeLoop *Stmt

	// Speculative is set if the caller takes some exit as Abandoned.
	Speculative bool

	// MayRace is set if even the Independent loops must run in order, as the nest is there to find out whether they are.
	MayRace bool

	// IsReplay is set if it repeats a run that has finished, so that a loop may be left out if nothing needs its results.
	IsReplay bool

	// Recursion is set if the nest is a function that calls itself. Only a processor runs that.
	Recursion *Recursion

	evaluating   machine.Frame
	lastSchedule Schedule
	loops        int
	sizing       []*Stmt // the loops, and the statements that their bounds and the scratch sizes depend on
	sizedBy      []Reg   // what those read of the frame
}

// Recursion is a function on numbers. It leaves by its Exit if it is interrupted, or goes deeper than the nest's Limit.
type Recursion struct {
	Body       *Stmt // a Scope
	Parameters []Reg // Variables, as is the result
	Result     Reg
	Exit       int
}

// Type is the type of a register.
func (n *Nest) Type(r Reg) ir.Type { return n.Registers[r].Type }

// WorkingType is the type in which an Apply or a Combine works.
func (n *Nest) WorkingType(s *Stmt) ir.Type { return n.Type(s.Args[len(s.Args)-1]) }

// IsAtomic reports whether a statement is a Scope that combines.
func (s *Stmt) IsAtomic() bool { return s.Kind == Scope && s.Op != nil }

// OfScript reports whether a loop is one that the script wrote.
func (s *Stmt) OfScript() bool { return s.Order <= Independent }

// Parallel reports whether a statement is a loop whose iterations may run side by side.
func (s *Stmt) Parallel() bool {
	return s.Kind == Loop && (s.Order == Independent || s.Order == AnyOrder)
}

// All yields the statements and those inside them, in the order written.
func All(block ...*Stmt) iter.Seq[*Stmt] {
	return func(yield func(*Stmt) bool) { walk(block, yield) }
}

func walk(block []*Stmt, yield func(*Stmt) bool) bool {
	for _, s := range block {
		if !yield(s) || !walk(s.Body, yield) || !walk(s.Else, yield) {
			return false
		}
	}
	return true
}

// Has reports whether there is a statement of some kind in a block, at any depth.
func Has(block []*Stmt, kinds ...Kind) bool {
	return !walk(block, func(s *Stmt) bool { return !slices.Contains(kinds, s.Kind) })
}

// Reductions gives one Combine for each variable that gathers values from all iterations of a loop.
func (s *Stmt) Reductions() []*Stmt {
	var reductions []*Stmt
	seen := map[Reg]bool{}
	for inner := range All(s.Body...) {
		if inner.Kind == Combine && !seen[inner.Dst] {
			reductions = append(reductions, inner)
		}
		seen[inner.Dst] = true
	}
	return reductions
}

// Frame is the value of each register.
type Frame []ir.Scalar

// NewFrame has the constants in it.
func (n *Nest) NewFrame() Frame {
	f := make(Frame, len(n.Registers))
	for r := range n.Registers {
		f[r] = n.Registers[r].Value
	}
	return f
}

// Int reads an I64 or a Bool.
func (f Frame) Int(r Reg) int64 { return int64(f[r][0]) }

// SetInt writes an I64.
func (f Frame) SetInt(r Reg, x int64) { f[r] = ir.Scalar{uint64(x)} }

// Evaluate runs a statement that needs nothing but registers.
func (n *Nest) Evaluate(s *Stmt, f Frame) {
	switch s.Kind {
	case Copy:
		f[s.Dst] = f[s.Args[0]]
	case Below:
		f.SetInt(s.Dst, 0)
		if f[s.Args[0]][0] < f[s.Args[1]][0] {
			f.SetInt(s.Dst, 1)
		}
	case Convert:
		f[s.Dst] = ops.Convert(n.Type(s.Args[0]), n.Type(s.Dst), f[s.Args[0]])
	default:
		var args [3]ir.Scalar
		for i, arg := range s.Args {
			args[i] = f[arg]
		}
		f[s.Dst] = s.Op.Evaluate(&n.evaluating, n.WorkingType(s), &args)
	}
}

// Run is the arguments of one run of a nest.
type Run struct {
	Frame   Frame // after the prologue; the Results come back in it
	Buffers []*ir.Buffer
	Plan    *Plan
	Stop    <-chan struct{}
	// Call gets the registers as they are in the middle of the run. Only a processor runs a nest that needs it.
	Call func(exit int, f Frame) bool
}

// Device is an engine that runs nests as kernels.
type Device interface {
	Machine() Machine
	// BuildNest gives up with ir.ErrInterrupted once stop is closed.
	BuildNest(n *Nest, p *Plan, stop <-chan struct{}) (Kernel, error)
}

// ErrGroupTooLarge means that the device cannot run this kernel with so many work-items in a group.
var ErrGroupTooLarge = errors.New("the kernel needs a smaller group")

// Kernel is a nest that is ready to run.
type Kernel interface {
	// Run gives Finished, Abandoned or the number of an exit. Once Stop is closed, a loop of the script leaves by its Exit.
	Run(w ir.Workspace, r *Run) (exit int, err error)
}

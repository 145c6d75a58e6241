// Package emit writes the part of a nest that computes numbers and arrays. It knows nothing of a script's variables,
// frames or loops.
//
// An [Operand] is the value of an expression, most often a [Number] or an [Array]. A [Builder] adds guards and refusals
// to the nest's own builder, and the rest is built on it: [Numbers] for single numbers, [Arrays] for views, copies and
// folds, [Subscripts] for indexing, and [Operators] for arithmetic on any operands. A refusal is a panic with a
// [*Refusal], which the caller recovers.
//
// The caller provides [Guards], which says where a failed guard leads, and [Memory], which is told of every access.
package emit

import (
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
)

// Builder writes a nest, and gives everything above it the two ways out of a hard case: a guard, which leaves the case to
// the interpreter when it is met, and a refusal, which gives up on the statement now.
type Builder struct {
	*nest.Builder
	Mode
	Device       *graph.Device // for its table of operations, and what its device can do
	DefaultFloat ir.Type
	Domain       *Domain // set if the loop is lowered to run once for each element

	// Whoever walks the tree keeps these up to date.
	Source    *lang.Source
	Node      *lang.Node // the expression under way, at which a refusal points
	CallDepth int        // inlined calls around it
	// TrustsIndices is set in a function of std whose indices and whole numbers need no guards.
	TrustsIndices bool
	// Inside is the call of a function of std that the expression is part of, or nil. Refusals and errors point there instead.
	Inside *StdCall

	Underived []Underived
	// A number that is being differentiated counts as a fraction, even if it is whole. Undecided has the numbers for which
	// that would change a type, and Fractions the places where an earlier pass has found that they are.
	Undecided []Undecided
	Fractions map[Place]bool

	AllHoisted []Hoisted
	// CanBatch is set once a product has been met that Batches would compute before the loop.
	CanBatch bool

	guards  Guards
	message *Message // of the next guard
}

// Place is an expression of the script, or one of std with the call that has led to it.
type Place struct {
	node *lang.Node
	at   fault.Site
}

func (e *Builder) place() Place { return Place{e.Node, e.At()} }

// Undecided is a number that meets an array of integers.
type Undecided struct {
	Number nest.Reg
	Place
}

// Underived is a place where the derivative of the nest is not that of the script.
type Underived struct {
	Of  nest.Reg // it matters only if this has a derivative, or always if this is 0
	At  fault.Site
	Why string
}

// HasNoDerivative notes one at the expression under way.
func (e *Builder) HasNoDerivative(of nest.Reg, why string) {
	e.Underived = append(e.Underived, Underived{of, e.At(), why})
}

// StdCall is where a script calls a function of std.
type StdCall struct {
	At   fault.Site
	Name string
}

// Mode is what kind of program is built.
type Mode struct {
	InKernel         bool // no interpreter stands behind it
	Maps             bool // it is a function under map, where an element keeps its type
	Diagnoses        bool // its guards say what is wrong
	IsDifferentiated bool // its nest must have the derivatives that the tape would give
	Batches          bool // see batchedProduct
	InOrder          bool // it has guards inside the loops over arrays, which must therefore run in order
}

// NewBuilder starts an empty nest.
func NewBuilder(dev *graph.Device, mode Mode, guards Guards) *Builder {
	return &Builder{Builder: nest.NewBuilder(dev.Table()), Mode: mode, Device: dev, DefaultFloat: dev.DefaultFloat(), guards: guards}
}

// Row gives an operation of the table.
func (e *Builder) Row(code ops.Code) *ops.Op { return e.Device.Table().Row(code) }

// Pinned copies a value, so that what is computed from it stays in the block under way.
func (e *Builder) Pinned(r nest.Reg) nest.Reg {
	v := e.Variable(e.Type(r), "")
	e.Set(v, r)
	return e.Get(v)
}

// Result is a variable that the caller reads.
func (e *Builder) Result(t ir.Type) nest.Reg {
	r := e.Variable(t, "loop")
	e.Nest.Results = append(e.Nest.Results, r)
	return r
}

// Identity is the value from which a reduction starts.
func (e *Builder) Identity(code ops.Code, t ir.Type) nest.Reg {
	return e.Scalar(t, graph.Identity(code, t))
}

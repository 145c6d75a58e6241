// Package pure runs a compiled loop as a pure function, from values to values, and runs its derivatives.
//
// A [Program] is a loop that is being differentiated. [Program.Run] works on copies, and gives a [Call], which keeps the
// inputs and some checkpoints. From those it can pull cotangents back, or push tangents forward. That is a Call too,
// so derivatives nest to any depth.
//
// The package sees nests and values. It knows no variable of a script, and no tape of the interpreter.
package pure

import (
	"errors"
	"math"

	"github.com/clrepl/clrepl/eval/internal/derive"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/nest"
)

// Program is a function with the code that has been made for it and for its derivatives.
type Program struct {
	function *derive.Function
	forward  *code
	carried  []int // see derive.Function.Carried
	tangents map[tangentKind]*Program
	adjoints map[bool]*derive.Adjoints // by whether they are careful
	sweeps   map[*nest.Nest]*code

	// needsCare is set once only a careful derivative has been finite. Where both are, they are the same.
	needsCare bool
	// growth multiplies the estimate of a tape whose length is not known beforehand.
	growth      float64
	mostBatched int64 // see derive.Run
}

type tangentKind struct {
	directions int
	isCareful  bool
}

// New makes no code yet.
func New(f *derive.Function) *Program {
	return &Program{function: f, carried: f.Carried(), tangents: map[tangentKind]*Program{}, adjoints: map[bool]*derive.Adjoints{}, sweeps: map[*nest.Nest]*code{}, growth: 2, mostBatched: math.MaxInt64}
}

func (p *Program) tangent(directions int, isCareful bool) *Program {
	kind := tangentKind{directions, isCareful}
	if p.tangents[kind] == nil {
		p.tangents[kind] = New(p.function.Tangent(directions, isCareful))
	}
	return p.tangents[kind]
}

// Start is the state from which a function runs.
type Start struct {
	Device *graph.Device
	// Situation says where it may run. Its sizes are worked out anew for each nest.
	Situation nest.Situation
	Frame     nest.Frame     // with the inputs, and the capacity of each scratch buffer
	Arrays    []*graph.Array // for the buffers that are given: dense from position 0, or constant
	// Rewrites is set if several iterations of a parallel root may write one element, with the same value.
	Rewrites bool
}

// Result is the state in which it has ended. The arrays are temporaries, and have meaning only if it has Finished.
type Result struct {
	Exit    int
	Frame   nest.Frame
	Arrays  []*graph.Array // for the buffers that are given or kept
	Outputs []value.Value  // a buffer's is all of it, as a vector
}

// Call is a run that has finished.
type Call struct {
	program     *Program
	start       Start
	lengths     []int64 // of the buffers that are given
	plain       adjoint // that is not careful, once it is known
	checkpoints []state // the first is the start
}

// Arrays lists those that must be kept for as long as the call is used. They are temporaries at first.
func (c *Call) Arrays() (arrays []*graph.Array) {
	for _, s := range c.checkpoints {
		for _, b := range s.blocks {
			if b.array != nil {
				arrays = append(arrays, b.array)
			}
		}
	}
	return arrays
}

// Seed is a tangent or a cotangent. It is undefined if it is zero.
type Seed struct {
	value.Value
	HasStructuralZeros bool
}

// errUnfinished means that a run has left by an exit which its function did not take.
var errUnfinished = errors.New("the derivative of this loop has stopped where the loop did not")

// Package workspace is what the prompt may ask of an interpreter, beyond running programs.
// Package eval/internal/workspace implements it; it stands here so that none of it is public.
package workspace

import (
	"context"
	"io"
	"time"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/mpi"
)

// Workspace is the variables of an interpreter. A method that fails leaves them as they were.
type Workspace interface {
	// Variables lists them by name.
	Variables() []Variable
	// Builtins lists every spelling of each built-in function.
	Builtins() []Builtin
	// Forget drops the variables of those names, or all if there is no name.
	Forget(names ...string) error
	// Audit checks the reference counts of a device whose arrays all belong to these variables. It is for tests.
	Audit() error

	// Enter runs what was typed, which needs no echo.
	Enter(ctx context.Context, source string) error
	// EnterAs gives it another name for errors to use.
	EnterAs(ctx context.Context, name, source string) error
	// Describe gives the help on a function or a topic, or a line on a variable; else "".
	Describe(name string) string
	// Explain shows the kernels of a statement, in full or a line each, or the route of a loop. It changes no variable or file.
	Explain(ctx context.Context, source string, inFull bool) error
	// Time runs the source several times, and then puts back the variables that it changed.
	Time(ctx context.Context, source string) (Timing, error)

	// Join makes the program one rank of a job.
	Join(ranks *mpi.World)
	// Move carries all variables to a device, where work then goes on. The caller owns both devices.
	Move(ctx context.Context, to *graph.Device) error
	// Save writes all variables but ans to an .npz file, and gives their names.
	Save(ctx context.Context, path string) ([]string, error)
	// Restore sets the variables that Save wrote, and gives their names.
	Restore(ctx context.Context, path string) ([]string, error)
}

// Variable describes a named value.
type Variable struct {
	Name    string
	Type    string // an array's element type, or the kind of value
	Detail  string // an array's shape, or a few words on another value
	Bytes   int64  // of its arrays, once they are stored
	Arrays  bool   // it is or holds arrays
	Pending bool   // one of them has yet to be computed
	Columns []string
}

// Builtin describes a built-in function.
type Builtin struct {
	Name     string
	Method   bool
	Keywords []string // the parameters that may be left out
}

// Timing is what Time measured. Launches and Bytes are those of one repeat.
type Timing struct {
	First, Median time.Duration
	Repeats       int
	Compiles      int64 // in the first run
	Launches      int64
	Bytes         int64   // read and written by the launches; 0 if not known
	CopyRate      float64 // bytes a second that a copy of as many moves; 0 if not known
}

// Notebook is a standard output that can show more than text.
type Notebook interface {
	io.Writer
	Show(Output) error
}

// Output is one thing to show, in each form that it has.
type Output struct {
	Text, HTML string
	PNG, GIF   []byte
	Width      int  // at which to show the PNG
	IsResult   bool // it is the value of a statement
}

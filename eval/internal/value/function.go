package value

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// Function is a built-in, which the library finds by its name, or a user's function with the frame it was defined in.
type Function struct {
	Name   string
	Code   *Code // nil for a built-in
	Parent *Frame
	Kernel *Kernel // if it is OpenCL C; then it has no Code, and the name of the built-in that made it
	// Derivative is set if grad or one of its kin made the function, which then has no Code, and that built-in's name.
	Derivative *Derivative

	captured container // what it keeps alive of finished calls; see Seal
	waitsFor *Frame    // the innermost call that it could see and that was still running, when it was made
}

// Kernel is OpenCL C, and the name of one of its kernels.
type Kernel struct{ Source, Entry string }

// OfKernel makes a function of it.
func OfKernel(k Kernel) Value { return OfFunction(&Function{Name: "kernel", Kernel: &k}) }

// Derivative says what is differentiated.
type Derivative struct {
	Of *Function
	By []int // parameters, counted from 0
	// Listed is set if the result is a list, with an item for each of them.
	Listed bool
}

// Derived makes a function of it; name is that of the built-in that does so.
func (d Derivative) Derived(name string) *Function {
	fn := &Function{Name: name, Derivative: &d, waitsFor: d.Of.waitsFor}
	if len(d.Of.captured.Values) > 0 {
		fn.captured.add(OfFunction(d.Of))
	}
	return fn
}

// Root gives the function that derivatives were taken of, or else fn itself.
func (fn *Function) Root() *Function {
	for fn.Derivative != nil {
		fn = fn.Derivative.Of
	}
	return fn
}

// IsBuiltin reports whether the library has the function under its name.
func (fn *Function) IsBuiltin() bool {
	return fn.Code == nil && fn.Kernel == nil && fn.Derivative == nil
}

// Unsealed gives the same function, owning nothing.
func (fn *Function) Unsealed() *Function {
	switch {
	case fn.Code != nil:
		return fn.Code.DefinedIn(fn.Parent)
	case fn.Derivative != nil:
		d := *fn.Derivative
		d.Of = d.Of.Unsealed()
		return d.Derived(fn.Name)
	}
	return fn
}

func (fn *Function) String() string {
	if fn.Derivative != nil {
		return fn.Name + " of " + fn.Derivative.Of.String()
	}
	if fn.Kernel != nil {
		return "kernel " + fn.Kernel.Entry
	}
	if fn.Code == nil {
		return "built-in " + fn.Name
	}
	names := fn.Code.ParameterNames()
	if rest := fn.Code.Scope.Rest; rest != nil {
		names = slices.Insert(names, fn.Code.Positional, rest.Text+"...")
	} else if fn.Code.Positional < len(names) {
		names = slices.Insert(names, fn.Code.Positional, "*")
	}
	if fn.Code.Scope.Node.Kind == lang.Lambda {
		return fmt.Sprintf("fn(%s)", strings.Join(names, ", "))
	}
	return fmt.Sprintf("fn %s(%s)", fn.Name, strings.Join(names, ", "))
}

// Describe names the function for an error message.
func (fn *Function) Describe() string {
	if fn.Code != nil && fn.Code.Scope.Node.Kind == lang.Lambda {
		return "the function " + fn.String()
	}
	return "the function " + fn.Name
}

// Code is a compiled function.
type Code struct {
	Signature
	Scope  *resolve.Function
	Source *lang.Source
	Module *Module // whose variables are its globals; nil for those of the script
	// Run fills in the parameters that were left out, and runs the body.
	Run func(*Frame)
	// Shortcut, if it is set, may make a call in compiled code. The calls inside that may go so deep.
	Shortcut func(fn *Function, args []Value, fromItself bool, depth int) (result Value, done bool)
	// Map applies the function to each element of arrays that broadcast to the shape, and gives an array for each result.
	Map func(fn *Function, args []Value, shape graph.Shape, steps Steps) ([]Value, error)
	// IsFormula is set if the body is one expression that indexes and writes nothing, so that an argument may stay deferred.
	IsFormula bool
	Levels    int // of Go closures in the body
}

// NewCode gives the code of a function, with its signature and nothing to run yet.
func NewCode(scope *resolve.Function, source *lang.Source, module *Module) *Code {
	return &Code{Signature: *SignatureOf(scope.Node), Scope: scope, Source: source, Module: module}
}

// SignatureOf gives that of a Function or a Lambda.
func SignatureOf(n *lang.Node) *Signature {
	s, byName := &Signature{Name: n.Text}, false
	for _, p := range n.Kids[0].Kids {
		if p.Kind == lang.Spread {
			s.Variadic, byName = p.Text != "", true // a bare * has no name
			continue
		}
		s.Parameters = append(s.Parameters, Parameter{Name: p.Text, Optional: p.Kind == lang.Keyword})
		if !byName {
			s.Positional++
		}
	}
	return s
}

// Steps is how map builds lazy arrays, of any rank from 0. Only those of package autodiff take traced ones.
type Steps interface {
	Apply(op *ops.Op, operands []Value) (Value, error)
	Recast(x Value, t ir.Type, shape graph.Shape) (Value, error)
}

// DefinedIn gives the function that the code is when it is defined in a frame.
func (code *Code) DefinedIn(parent *Frame) *Function {
	return &Function{Name: code.Name, Code: code, Parent: parent, waitsFor: parent}
}

// Frame holds the variables of one call. Code at the top level runs with a nil frame.
type Frame struct {
	Slots  []Value
	Parent *Frame // of the call that defined the function
	Result Value
	Code   *Code
	Caller fault.Site
	Depth  int // calls under way around this one
	// Finished is set when the call returns a function, which may go on reading the slots.
	Finished bool
}

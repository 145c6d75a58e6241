// Package workspace does the prompt's commands on an interpreter's variables: listing, timing, moving
// to another device, :save and :restore. It runs code only through a Runner.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/catalog"
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/mpi"
	"github.com/clrepl/clrepl/lang"
)

// promptName is what errors call typed text.
const promptName = "prompt"

// Workspace is the variables of an interpreter, as the prompt's commands work on them.
// A method that fails leaves them as they were.
type Workspace struct {
	Context    *builtin.Context
	Vars       *value.Variables // that code sees: the Globals, unless a failed call is being visited
	Globals    *value.Variables
	PostMortem *PostMortem
	Runner     Runner
	DType      string // the default float that the user asked for, or ""

	// Name and Origin say where the code given to Enter, Time and Explain stands. With no name it is at the prompt.
	Name   string
	Origin lang.Origin
}

// Runner compiles and runs code for a workspace.
type Runner interface {
	// Guard runs work that may stop with a fault, and gives that as an error.
	Guard(ctx context.Context, work func()) error
	// Parse parses code that is about to run.
	Parse(source *lang.Source) ([]lang.Statement, error)
	// Enter runs a program without echoing it.
	Enter(ctx context.Context, source *lang.Source) error
	// Compile gives a statement as a function to run under Guard, and the code of its functions in the order written.
	// The module is nil for a statement of the script itself.
	Compile(source *lang.Source, module *value.Module, s lang.Statement) (run func() value.Value, functions []*value.Code)
	// ExplainLoop prints how a loop would run. It runs under Guard.
	ExplainLoop(source *lang.Source, s lang.Statement)
}

// Join makes the program one rank of a job.
func (w Workspace) Join(ranks *mpi.World) { w.Context.Ranks = ranks }

// Variables lists the variables by name.
func (w Workspace) Variables() []Variable {
	var list []Variable
	for _, name := range w.Vars.Names() {
		x := w.Vars.Get(name)
		v := Variable{Name: name}
		v.Type, v.Detail = w.summary(x)
		x.EachArray(func(a *graph.Array) {
			v.Bytes += int64(a.Size()) * int64(a.Type().Size())
			v.Arrays, v.Pending = true, v.Pending || !a.Stored()
		})
		list = append(list, v)
	}
	return list
}

func (w Workspace) summary(x value.Value) (kind, detail string) {
	switch x.Kind {
	case value.ArrayKind:
		shape, element, _ := strings.Cut(value.ArraySummary(x.Array()), " ")
		return element, "[" + shape + "]"
	case value.StringKind:
		return "string", fmt.Sprintf("%.30q", x.Text())
	case value.ListKind:
		return "list", x.List().Summary()
	case value.TableKind:
		return "table", fault.Plural(len(x.Table().Names), "column")
	case value.FunctionKind:
		return "function", w.Context.Printer(fault.Site{}).Show(x)
	case value.SparseKind:
		return "sparse", x.Sparse().Summary()
	case value.PictureKind:
		return "picture", x.Picture().Name
	case value.NoneKind:
		return "None", ""
	case value.BoolKind:
		return "bool", w.Context.Printer(fault.Site{}).Show(x)
	}
	return "number", w.Context.Printer(fault.Site{}).Show(x)
}

// Names lists the variables.
func (w Workspace) Names() []string { return w.Vars.Names() }

// Has reports whether there is a variable of that name.
func (w Workspace) Has(name string) bool { return w.Vars.Get(name).Kind != value.UndefinedKind }

// Builtins describes the built-in functions.
func (w Workspace) Builtins() catalog.Catalog { return catalog.Of(w.Context.Library) }

// Columns gives the names in the table that a variable and some fields lead to, as in p.inner. Anything else has none.
func (w Workspace) Columns(variable string, fields ...string) []string {
	x := w.follow(variable, fields)
	if x.Kind != value.TableKind {
		return nil
	}
	return slices.Clone(x.Table().Names)
}

// Keywords gives the parameters of a script's function that may be left out, or must be given by name.
func (w Workspace) Keywords(variable string, fields ...string) (names []string) {
	if x := w.follow(variable, fields); x.Kind == value.FunctionKind {
		s := w.Context.Library.SignatureOf(x.Function())
		for i, p := range s.Parameters {
			if p.Optional || i >= s.Positional {
				names = append(names, p.Name)
			}
		}
	}
	return names
}

// follow gives an undefined value if a field is not there.
func (w Workspace) follow(variable string, fields []string) value.Value {
	x := w.Vars.Get(variable)
	for _, name := range fields {
		if x.Kind != value.TableKind || x.Table().Find(name) < 0 {
			return value.Value{}
		}
		x = x.Table().Values[x.Table().Find(name)]
	}
	return x
}

// Forget drops the variables of those names, or all if there is no name.
func (w Workspace) Forget(names ...string) error {
	for _, name := range names {
		if !w.Has(name) {
			return fmt.Errorf("there is no variable %s%s", name, fault.Suggest(name, w.Vars.Names()))
		}
	}
	if len(names) == 0 {
		w.Vars.Reset()
	}
	for _, name := range names {
		value.Store(w.Vars.Cell(name), value.Value{})
	}
	w.PostMortem.Release()
	w.Vars.DropUnusedModules()
	return nil
}

// Audit checks the reference counts of a device whose arrays all belong to these variables. It is for tests.
func (w Workspace) Audit() error {
	var values []value.Value
	for _, cell := range slices.AppendSeq(slices.Collect(w.Globals.Cells()), w.PostMortem.Cells()) {
		values = append(values, *cell)
	}
	return w.Context.Device.Audit(value.Kept(values...))
}

// Enter runs what was typed, which needs no echo.
func (w Workspace) Enter(ctx context.Context, text string) error {
	return w.Runner.Enter(ctx, w.Source(text))
}

// Source gives typed text its name and its origin.
func (w Workspace) Source(text string) *lang.Source {
	return &lang.Source{Name: cmp.Or(w.Name, promptName), Text: text, Origin: w.Origin}
}

// HasPosition reports whether an error names its place in the code.
func HasPosition(err error) bool {
	var syntax *lang.Error
	var failure *fault.Error
	return errors.As(err, &syntax) || errors.As(err, &failure) && failure.At.Source != nil
}

// Definition gives the statement that has defined a function of the script, or "" if the name is free.
func (w Workspace) Definition(name string) (string, error) {
	x := w.Vars.Get(name)
	switch {
	case x.Kind == value.UndefinedKind && w.Context.Library.Find(name) != nil:
		return "", fmt.Errorf("%s is built in; :source %[1]s shows its code", name)
	case x.Kind == value.UndefinedKind:
		return "", nil
	case x.Kind != value.FunctionKind:
		return "", fmt.Errorf("%s is %s, and not a function", name, x.Describe())
	}
	switch code := x.Function().Root().Code; {
	case code == nil || code.Module.IsStd():
		return "", fmt.Errorf("%s is not written in the script", name)
	case code.Module != nil:
		return "", fmt.Errorf("%s belongs to the module %s; change that file, and import it again", name, code.Source.Name)
	}
	return w.Context.CodeOn(name), nil
}

// Describe gives the help on a function or a topic, or a line on a variable; else "".
func (w Workspace) Describe(name string) string {
	if x := w.Vars.Get(name); x.Kind != value.UndefinedKind && x.Kind != value.FunctionKind {
		kind, detail := w.summary(x)
		return fmt.Sprintf("%s: %s %s\n", name, kind, detail)
	}
	return w.Context.HelpOn(name)
}

// Variable describes a named value.
type Variable struct {
	Name    string
	Type    string // an array's element type, or the kind of value
	Detail  string // an array's shape, or a few words on another value
	Bytes   int64  // of its arrays, once they are stored
	Arrays  bool   // it is or holds arrays
	Pending bool   // one of them has yet to be computed
}

// Package workspace does the prompt's commands on an interpreter's variables: listing, timing, moving
// to another device, :save and :restore. It runs code only through a Runner.
package workspace

import (
	"context"
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/mpi"
	prompt "github.com/clrepl/clrepl/internal/workspace"
	"github.com/clrepl/clrepl/lang"
)

// promptName is what errors call typed text.
const promptName = "prompt"

// Session is the variables of an interpreter, as the prompt's commands work on them.
// Its methods are documented where the prompt declares them, in prompt.Workspace.
type Session struct {
	Context *builtin.Context
	Vars    *value.Variables
	Runner  Runner
	DType   string // the default float that the user asked for, or ""
}

// Runner compiles and runs code for a session.
type Runner interface {
	// Guard runs work that may stop with a fault, and gives that as an error.
	Guard(ctx context.Context, work func()) error
	// Parse parses code that is about to run.
	Parse(source *lang.Source) ([]lang.Statement, error)
	// Enter runs a program without echoing it.
	Enter(ctx context.Context, source *lang.Source) error
	// Compile gives a statement as a function to run under Guard, and the code of its fn statements in the order written.
	Compile(source *lang.Source, s lang.Statement) (run func() value.Value, functions []*value.Code)
	// ExplainLoop prints how a loop would run. It runs under Guard.
	ExplainLoop(source *lang.Source, s lang.Statement)
}

func (s Session) Join(ranks *mpi.World) { s.Context.Ranks = ranks }

func (s Session) Variables() []prompt.Variable {
	var list []prompt.Variable
	for _, name := range s.Vars.Names() {
		x := s.Vars.Get(name)
		v := prompt.Variable{Name: name}
		v.Type, v.Detail = s.summary(x)
		x.EachArray(func(a *graph.Array) {
			v.Bytes += int64(a.Size()) * int64(a.Type().Size())
			v.Arrays, v.Pending = true, v.Pending || !a.Stored()
		})
		if x.Kind == value.TableKind {
			v.Columns = x.Table().Names
		}
		list = append(list, v)
	}
	return list
}

func (s Session) summary(x value.Value) (kind, detail string) {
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
		return "function", s.Context.Printer(fault.Site{}).Show(x)
	case value.PictureKind:
		return "picture", x.Picture().Name
	case value.BoolKind:
		return "bool", s.Context.Printer(fault.Site{}).Show(x)
	}
	return "number", s.Context.Printer(fault.Site{}).Show(x)
}

func (s Session) Builtins() []prompt.Builtin {
	var list []prompt.Builtin
	for i := range s.Context.Library.Rows {
		b := &s.Context.Library.Rows[i]
		var keywords []string
		for _, p := range b.Signature().Parameters {
			if p.Optional {
				keywords = append(keywords, p.Name)
			}
		}
		for _, name := range b.Spellings() {
			list = append(list, prompt.Builtin{Name: name, Method: b.Method != builtin.NotMethod, Keywords: keywords})
		}
	}
	return list
}

func (s Session) Forget(names ...string) error {
	for _, name := range names {
		if s.Vars.Get(name).Kind == value.UndefinedKind {
			return fmt.Errorf("there is no variable %s%s", name, fault.Suggest(name, s.Vars.Names()))
		}
	}
	if len(names) == 0 {
		s.Vars.Reset()
	}
	for _, name := range names {
		value.Store(s.Vars.Cell(name), value.Value{})
	}
	return nil
}

func (s Session) Audit() error {
	var values []value.Value
	for _, cell := range s.Vars.Globals {
		values = append(values, *cell)
	}
	return s.Context.Device.Audit(value.Kept(values...))
}

func (s Session) Enter(ctx context.Context, source string) error {
	return s.Runner.Enter(ctx, &lang.Source{Name: promptName, Text: source})
}

func (s Session) EnterAs(ctx context.Context, name, source string) error {
	return s.Runner.Enter(ctx, &lang.Source{Name: name, Text: source})
}

func (s Session) Describe(name string) string {
	if x := s.Vars.Get(name); x.Kind != value.UndefinedKind && x.Kind != value.FunctionKind {
		kind, detail := s.summary(x)
		return fmt.Sprintf("%s: %s %s\n", name, kind, detail)
	}
	return s.Context.HelpOn(name)
}

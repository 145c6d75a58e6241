package eval

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/library"
	"github.com/clrepl/clrepl/eval/internal/script"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// defineName is what errors and notes call the text given to Define.
const defineName = "-D"

// Run runs a program, which error messages will call name. Nothing runs if it has a syntax error,
// which is a *lang.Error. Variables stay for the next Run, also after an error.
// If ctx ends, the program stops between two writes and the error wraps that of ctx.
func (in *Interpreter) Run(ctx context.Context, name, source string) error {
	return in.runProgram(ctx, &lang.Source{Name: name, Text: source}, false)
}

// RunFile runs the script at path, with script_dir set to its folder.
func (in *Interpreter) RunFile(ctx context.Context, path string) error {
	source, err := script.Read(path)
	if err != nil {
		return err
	}
	defer in.enterFolder(path)()
	defer func(outer string) { in.script = outer }(in.script)
	in.script = path
	return in.runProgram(ctx, source, false)
}

// Define sets a variable to the value of an expression. The next program to run skips its first
// top-level assignment to that name, which makes such assignments a script's defaults.
func (in *Interpreter) Define(ctx context.Context, name, expression string) error {
	source := &lang.Source{Name: defineName, Text: name + "=" + expression}
	statements, err := in.parse(source)
	if err != nil {
		return err
	}
	if len(statements) != 1 || !slices.Equal(resolve.AssignedNames(statements[0].Node), []string{name}) {
		return fmt.Errorf("%q is not of the form name=expression", source.Text)
	}
	delete(in.overridden, name)
	if err := in.guard(ctx, func() { in.runStatement(source, statements[0], false) }); err != nil {
		return err
	}
	in.overridden[name], in.unusedDefines = true, append(in.unusedDefines, name)
	return nil
}

// enterFolder makes the folder of a script the current script_dir, until restore.
func (in *Interpreter) enterFolder(path string) (restore func()) {
	outer := in.scriptDir
	in.scriptDir = filepath.Dir(path)
	return func() { in.scriptDir = outer }
}

// runProgram runs a script, or what was typed at the prompt.
func (in *Interpreter) runProgram(ctx context.Context, source *lang.Source, typed bool) error {
	defer clear(in.overridden)
	if typed {
		in.unusedDefines = nil // there is no script to miss them
	}
	statements, err := in.parseProgram(source, typed)
	if err != nil {
		return err
	}
	if len(in.unusedDefines) > 0 && !in.includesFiles(statements) {
		in.noteUnusedDefines(statements)
	}
	err = in.guard(ctx, func() {
		prepareTrap := in.trapAhead(statements)
		for i, s := range statements {
			prepareTrap(i)
			if in.options.Echo && !typed {
				in.announce(fault.Site{Source: source, Offset: s.Node.Offset}, s)
			}
			in.noteUnassigned(source, s.Node)
			in.runStatement(source, s, typed)
			if typed {
				in.noteChangedReceiver(source, s)
			}
		}
	})
	if err == nil { // after a failure, the file that uses them may not have been included yet
		in.noteUnusedDefines(statements)
	}
	in.unusedDefines = nil
	return err
}

// announce shows a statement before it runs, and waits if the options say so.
func (in *Interpreter) announce(at fault.Site, s lang.Statement) {
	var echo strings.Builder
	for line := range strings.Lines(s.Text) {
		line = strings.TrimRight(line, " \t\r\n")
		if line != "" {
			echo.WriteString("> " + line)
		}
		echo.WriteByte('\n')
	}
	in.context.Print(at, echo.String())
	if in.options.Pause != nil {
		at.Check(in.options.Pause(in.run.ctx))
	}
}

func (in *Interpreter) runStatement(source *lang.Source, s lang.Statement, typed bool) {
	c := in.newCompiler(source, in.run.module(), s)
	at, checkpoint := c.site(s.Node), in.device().Checkpoint()
	in.run.statement = at
	in.run.poll(at)
	if p := in.context.Profiler; p != nil {
		defer p.Enter(p.EnterAt(at))
	}
	if !s.Shows || c.module != in.run.outermost {
		c.statement(s.Node, false)(nil)
	} else if x := used(c.trap(), c.outcome(s.Node))(nil).Settled(); x.Kind != value.NothingKind {
		library.Show(&in.context, at, x, typed)
		if x.Kind != value.TupleKind && x.Kind != value.PictureKind {
			value.Store(in.vars.Of(c.module).Cell("ans"), x)
		}
	}
	in.endStatement(at, checkpoint)
}

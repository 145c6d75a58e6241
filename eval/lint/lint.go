// Package lint finds the faults of a program without running it: syntax errors, unknown names, and arguments
// that a function does not take. Where it cannot be sure, it says nothing.
//
// It makes two passes. The first walks each file in the order in which it would run, into the files that it includes
// and imports, and notes where each name is assigned and used (walk.go, files.go). The second works out what each
// name may mean where it is used (scope.go, meaning.go), and faults a use that no meaning allows (uses.go, calls.go).
// The messages are those of a run, from the same code.
package lint

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/autodiff"
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/library"
	"github.com/clrepl/clrepl/eval/internal/primitive"
	"github.com/clrepl/clrepl/eval/internal/script"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
)

// largestBeforeRun is the most bytes of an included or imported file that are checked before a run. A larger one
// is data, which would take as long to check as to run.
const largestBeforeRun = 1 << 20

// mostShownErrors is how many syntax errors a run shows. Each takes three lines, and the first should stay on the screen.
const mostShownErrors = 8

// Linter checks programs. It keeps nothing of one for the next. One goroutine uses it at a time.
type Linter struct {
	library *builtin.Library
	vars    *value.Variables // that a script starts with
	defined map[string]bool
}

// New makes a linter for scripts that start with no variables. It opens no device.
func New() *Linter {
	return Over(library.New(ops.NewTable(), primitive.NewTable(&autodiff.Tracer{}).Rows), &value.Variables{})
}

// Over makes one for the scripts of an interpreter. It serves package eval.
func Over(library *builtin.Library, vars *value.Variables) *Linter {
	return &Linter{library: library, vars: vars, defined: map[string]bool{}}
}

// Define says that a script's variable is set from outside, as -D does, and so may hold anything.
func (l *Linter) Define(name string) { l.defined[name] = true }

// Read gives the text of a script as a run would read it.
func Read(path string) (*lang.Source, error) { return script.Read(path) }

// Check gives the faults of a script and of the files that it includes and imports, which are found from its Folder.
// They are in order, file by file.
func (l *Linter) Check(source *lang.Source) []*lang.Error { return l.CheckAll([]*lang.Source{source}) }

// CheckAll is Check for several scripts, and gives each fault once. One that another of them includes
// is checked only as a part of that, since it may use its names.
func (l *Linter) CheckAll(sources []*lang.Source) []*lang.Error {
	files := newFileSet()
	var checks []*check
	for _, source := range sources {
		checks = append(checks, l.newCheck(files, files.add(source)))
	}
	for _, c := range checks {
		c.run()
	}
	var findings []finding
	for _, c := range checks {
		isPart := slices.ContainsFunc(c.script.includers, func(other *file) bool { return !slices.Contains(other.includers, c.script) })
		if !isPart {
			findings = append(findings, c.findings...)
		}
	}
	return worded(sorted(findings))
}

// BeforeRun is Check for a script that has been parsed, and is about to run. Of a script of one line it leaves out
// the faults that the run is heading for, since the same words would follow at once as an error.
func (l *Linter) BeforeRun(source *lang.Source, statements []lang.Statement) []*lang.Error {
	files := newFileSet()
	files.largest = largestBeforeRun
	f := files.add(source)
	f.statements, f.isParsed, f.isAccepted = statements, true, true
	c := l.newCheck(files, f)
	c.run()
	findings := sorted(c.findings)
	if !strings.ContainsAny(strings.TrimSpace(source.Text), "\r\n") {
		findings = slices.DeleteFunc(findings, func(f finding) bool { return f.place.isOnMainPath() })
	}
	return worded(findings)
}

// WithLaterSyntaxErrors joins the first syntax error of a script, which has stopped its run, with those after it.
func (l *Linter) WithLaterSyntaxErrors(source *lang.Source, first error) error {
	var syntax *lang.Error
	if !errors.As(first, &syntax) {
		return first
	}
	_, faults := lang.ParseAll(source)
	faults = slices.DeleteFunc(faults, func(fault *lang.Error) bool { return fault.Position.Offset <= syntax.Position.Offset })
	all := []error{first}
	for i, fault := range faults {
		if len(all) == mostShownErrors {
			all = append(all, fmt.Errorf("and %d more, which clrepl --lint lists", len(faults)-i))
			break
		}
		fault.Message = l.hintsAtStart().Syntax(fault)
		all = append(all, fault)
	}
	if len(all) == 1 {
		return first
	}
	return errors.Join(all...)
}

// check is the work on one script.
type check struct {
	*Linter
	files  *fileSet
	script *file

	now      moment
	steps    int // calls of meanings that are under way
	uses     []use
	findings []finding

	modules  map[*file]*module
	underWay []*file // the script, then each file that is being included or imported
	saved    savedFiles
}

func (l *Linter) newCheck(files *fileSet, script *file) *check {
	return &check{Linter: l, files: files, script: script, modules: map[*file]*module{}}
}

func (c *check) run() {
	m := newModule(c.script)
	m.isScript, m.isOnMainPath = true, true
	c.walkFile(c.script, place{scope: m.top})
	for i := 0; i < len(c.uses); i++ { // an import in a function is followed only now, and adds its own
		c.checkUse(c.uses[i])
	}
	c.uses = nil
}

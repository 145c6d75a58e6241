package eval

import (
	"errors"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/script"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
)

// This file runs one script from another: include with the same variables, and import with its own.

// file is an include or an import that is under way.
type file struct {
	verb   string // which of the two
	at     fault.Site
	path   string
	module *value.Module // that its statements run in
	calls  int           // under way when it began
}

// module gives the one whose top level is running, or nil for the script.
func (e *execution) module() *value.Module { return e.innermostFile().module }

func (e *execution) innermostFile() file {
	if len(e.files) == 0 {
		return file{module: e.outermost}
	}
	return e.files[len(e.files)-1]
}

func (in *Interpreter) include(at fault.Site, path string) {
	if len(in.run.calls) > in.run.innermostFile().calls {
		at.Fail("include: this works only outside functions")
	}
	f := file{verb: "include", at: at, path: script.PathFrom(at.Source, path), module: in.run.module()}
	in.runFile(f, in.readFile(f))
}

func (in *Interpreter) readFile(f file) *lang.Source {
	if len(in.run.files) >= script.MaxDepth {
		f.at.Fail("%s: %w", f.verb, script.TooDeep())
	}
	source, err := script.Read(f.path)
	in.context.NoteEscapedPath(f.at, f.path, err)
	if err != nil {
		f.at.Fail("%s: %w", f.verb, err)
	}
	return source
}

func (in *Interpreter) runFile(f file, source *lang.Source) {
	defer in.enterFolder(f.path)()
	f.calls = len(in.run.calls)
	in.run.files = append(in.run.files, f)
	statements, err := in.parse(source)
	if syntax := (*lang.Error)(nil); errors.As(err, &syntax) {
		syntax.Incomplete = false // no line typed at a prompt can finish a file
	}
	f.at.Check(err)
	for _, s := range statements {
		in.runStatement(source, s, false)
	}
	in.run.files = in.run.files[:len(in.run.files)-1]
}

func (in *Interpreter) importModule(at fault.Site, path string) value.Value {
	f := file{verb: "import", at: at, path: script.PathFrom(at.Source, path)}
	id := script.RealPath(f.path)
	i := slices.IndexFunc(in.vars.Modules, func(m *value.Module) bool { return m.Path == id })
	if i >= 0 && in.isCurrent(in.vars.Modules[i]) {
		f.module = in.vars.Modules[i]
	} else {
		in.refuseCycle(f)
		source := in.readFile(f)
		f.module = &value.Module{Text: source.Text}
		in.vars.Modules = append(in.vars.Modules, f.module)
		in.runFile(f, source)
		f.module.Path = id // only now, so that one that fails is run again
		in.noteCurrent(f.module)
	}
	if importer := in.run.module(); importer != nil && !slices.Contains(importer.Imports, f.module) {
		importer.Imports = append(importer.Imports, f.module)
	}
	names := value.OfTable(f.module.Table())
	at.Check(names.CheckNesting())
	return names
}

func (in *Interpreter) refuseCycle(f file) {
	var chain []string
	if in.script != "" {
		chain = append(chain, in.script)
	}
	for _, outer := range in.run.files {
		chain = append(chain, outer.path)
	}
	if err := script.Cycle(chain, f.path); err != nil {
		f.at.Fail("import: %w", err)
	}
}

// isCurrent reports whether a module's file is as it was, and those of its imports too. At the prompt one may have been edited.
// One that is not current loses its Path.
func (in *Interpreter) isCurrent(m *value.Module) bool {
	if in.run.current[m] || m.Path == "" {
		return m.Path != ""
	}
	source, err := script.Read(m.Path)
	if err != nil || source.Text != m.Text || slices.ContainsFunc(m.Imports, func(inner *value.Module) bool { return !in.isCurrent(inner) }) {
		m.Path = ""
		return false
	}
	in.noteCurrent(m)
	return true
}

func (in *Interpreter) noteCurrent(m *value.Module) {
	if in.run.current == nil {
		in.run.current = map[*value.Module]bool{}
	}
	in.run.current[m] = true
}

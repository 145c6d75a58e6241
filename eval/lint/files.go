package lint

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/hint"
	"github.com/clrepl/clrepl/eval/internal/script"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// mostInclusions is how often one file is walked for one module. Without a bound, files that each include the next twice would take for ever.
const mostInclusions = 4

// file is a text, which is read and parsed once however many scripts use it.
type file struct {
	source *lang.Source
	entry  *lang.Node // the path in the script that first leads here

	number     int // in the order in which they were met
	isParsed   bool
	isAccepted bool // by the checks with which a run begins
	statements []lang.Statement
	faults     []*lang.Error
	includers  []*file // the scripts that include it, directly or not
}

func (f *file) folder() string { return cmp.Or(f.source.Folder, ".") }

// isInStd reports whether the file lies beside std/std.go, which builds such files into clrepl as its library.
func (f *file) isInStd() bool {
	if f.source.Folder == "" {
		return false
	}
	_, err := os.Stat(filepath.Join(f.source.Folder, "std.go"))
	return err == nil && filepath.Base(script.RealPath(f.source.Folder)) == "std"
}

type fileSet struct {
	byPath  map[string]*file
	count   int
	largest int64 // the size of a file that is still read
}

func newFileSet() *fileSet { return &fileSet{byPath: map[string]*file{}, largest: math.MaxInt64} }

// add gives the file of a text. The text stands for what is on the disk, which in an editor may be older.
func (s *fileSet) add(source *lang.Source) *file {
	s.count++
	f := &file{source: source, number: s.count}
	if source.Folder == "" {
		return f
	}
	id := script.RealPath(source.Name)
	s.byPath[id] = cmp.Or(s.byPath[id], f)
	return s.byPath[id]
}

// read gives nil and no error for a file that is too large, and for a pipe or the like, whose text a run could not read again.
func (s *fileSet) read(path string) (*file, error) {
	if f := s.byPath[script.RealPath(path)]; f != nil {
		return f, nil
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() && (!info.Mode().IsRegular() || info.Size() > s.largest) {
		return nil, nil
	}
	source, err := script.Read(path)
	if err != nil {
		return nil, err
	}
	return s.add(source), nil
}

// walkFile is the first pass over a file, at the top level of a module.
func (c *check) walkFile(f *file, p place) {
	p.file = f
	if !f.isParsed {
		f.statements, f.faults = lang.ParseAll(f.source)
		f.isParsed = true
	}
	c.reportSyntax(p)
	if !f.isAccepted {
		c.reportAmbiguousMethods(p)
	}
	c.underWay = append(c.underWay, f)
	for _, s := range f.statements {
		c.visit(s.Node, p)
		if s.Shows && p.scope.module.isScript {
			c.assign("ans", nil, p.optional())
		}
	}
	c.underWay = c.underWay[:len(c.underWay)-1]
	if len(f.statements) > 0 && slices.ContainsFunc(f.faults, func(fault *lang.Error) bool { return fault.Incomplete }) {
		c.assumeGlobal(f.statements[len(f.statements)-1].Node, p)
	}
}

func (c *check) reportSyntax(p place) {
	if p.isTried {
		return
	}
	for _, fault := range p.file.faults {
		c.findings = append(c.findings, finding{c, p, fault.Position.Offset, func(hints hint.Scope) string {
			atStart := c.hintsAtStart()
			atStart.IsBrief = hints.IsBrief
			return atStart.Syntax(fault)
		}, fault.Incomplete})
	}
}

// assumeGlobal is for a statement that is not closed. It has swallowed the rest of the file, so its names may be meant for the top level.
func (c *check) assumeGlobal(n *lang.Node, p place) {
	resolve.Contains(n, func(inner *lang.Node) bool {
		for _, name := range resolve.AssignedNames(inner) {
			c.assumeAssigned(name, p)
		}
		if inner.Kind == lang.Function && inner != n {
			c.assumeAssigned(inner.Text, p)
		}
		return false
	})
}

// followCall goes into the file that a call includes or imports, and notes one that it saves.
func (c *check) followCall(n *lang.Node, p place) {
	if n.Kids[0].Kind != lang.Name || len(n.Kids) < 2 {
		return
	}
	switch b := c.library.Find(n.Kids[0].Text); {
	case b == nil:
	case b == c.library.Include && p.scope.function == nil && c.callsBuiltin(n.Kids[0], p):
		c.include(n, p)
	case b == c.library.Import && p.scope.function == nil && p.loop == nil:
		c.meanings(n, p) // any other has to wait until all that its path may depend on has been seen
	case b == c.library.Save:
		c.saved.note(n.Kids[1])
	}
}

// callsBuiltin reports whether no variable so far has the name.
func (c *check) callsBuiltin(name *lang.Node, p place) bool {
	return p.scope.function.Bind(name.Text) == nil && p.scope.module.top.variables[name.Text] == nil
}

func (c *check) noteUnseen(p place) {
	m := p.scope.module
	m.unseenFrom, m.unseenTo = min(m.unseenFrom, c.at(p).now), c.now
}

func (c *check) include(n *lang.Node, p place) {
	m := p.scope.module
	var f *file
	if p.loop == nil || n.Kids[1].Kind == lang.String {
		f = c.fileOf("include", n, p)
	}
	switch {
	case f == nil:
	case slices.Contains(c.underWay, f) && m.included[f] > 0, f == c.script && m.isScript, len(c.underWay) > script.MaxDepth:
		if !p.isOptional {
			c.reportError(p, n.Offset, fmt.Errorf("include: %w", script.TooDeep()))
		}
	case m.included[f] < mostInclusions:
		m.included[f]++
		f.includers = append(f.includers, c.script)
		c.walkFile(f, p)
		return
	}
	c.noteUnseen(p)
}

// imported gives the module of a call of import, or nil if that is not known.
func (c *check) imported(n *lang.Node, p place) *module {
	if p.isTried { // its faults would be caught too
		return nil
	}
	f := c.fileOf("import", n, p)
	if f == nil || len(c.underWay) > script.MaxDepth {
		return nil
	}
	if first := slices.Index(c.underWay, f); first >= 0 {
		c.reportCycle(n, p, c.underWay[first:])
		return nil
	}
	if c.modules[f] == nil {
		c.modules[f] = newModule(f)
		c.modules[f].isOnMainPath = p.isOnMainPath()
		steps := c.steps
		c.steps = 0
		c.walkFile(f, place{scope: c.modules[f].top, isGuarded: p.isGuarded})
		c.steps = steps
	}
	return c.modules[f]
}

func (c *check) reportCycle(n *lang.Node, p place, cycle []*file) {
	var paths []string
	for _, f := range cycle {
		paths = append(paths, f.source.Name)
	}
	if !p.isGuarded {
		c.reportError(p, n.Offset, fmt.Errorf("import: %w", script.Cycle(paths, paths[0])))
	}
}

// fileOf gives the file that a call of include or import names, or nil if it is not known or not there.
func (c *check) fileOf(verb string, n *lang.Node, p place) *file {
	if len(n.Kids) != 2 {
		return nil
	}
	paths := c.meanings(n.Kids[1], p)
	if len(paths) != 1 || paths[0].kind != text || slices.Contains(c.saved.names, filepath.Base(paths[0].text)) {
		return nil
	}
	f, err := c.files.read(script.PathFrom(p.file.source, paths[0].text))
	if err != nil && !p.isGuarded && !c.saved.hasOthers { // a condition may test for the file
		c.reportError(p, n.Offset, fmt.Errorf("%s: %w", verb, err))
	}
	if f != nil && f != c.script {
		f.entry = cmp.Or(f.entry, p.file.entry, n.Kids[1])
	}
	return f
}

// savedFiles are those that the program has written so far, whose text on the disk is thus not the one that will run.
type savedFiles struct {
	names     []string // without their folders
	hasOthers bool     // whose names are worked out
}

func (s *savedFiles) note(path *lang.Node) {
	if path.Kind == lang.String {
		s.names = append(s.names, filepath.Base(path.Text))
	} else {
		s.hasOthers = true
	}
}

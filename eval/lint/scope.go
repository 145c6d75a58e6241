package lint

import (
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// moment orders the assignments and the uses of names as they are written, with an included file in the place of its include.
type moment int

const never moment = math.MaxInt

// module is a script or an imported file, with the files that it includes.
type module struct {
	top          *scope
	isScript     bool
	isOnMainPath bool          // the script, or imported there
	home         *value.Module // says which built-ins it sees
	// unseenFrom and unseenTo are the first and the last include that could not be followed, and so may have assigned anything.
	unseenFrom, unseenTo moment
	included             map[*file]int // how often
	names                []string      // see check.globalNames
}

func newModule(f *file) *module {
	m := &module{unseenFrom: never, included: map[*file]int{}}
	if f.isInStd() {
		m.home = value.NewStdModule()
	}
	m.top = &scope{module: m, variables: map[string]*variable{}}
	return m
}

// scope is the top level of a module, or the body of a function.
type scope struct {
	module    *module
	function  *resolve.Function // nil at the top level
	around    place             // where the function is written
	isClause  bool              // of a comprehension, so it runs only where it is written
	variables map[string]*variable
}

// variable is all that a scope does to one name.
type variable struct {
	first       moment // from which it may have a value
	assignments []*assignment
	// These say that a part of it is written somewhere: by subscripts or a name, and by a name.
	isWritten, getsFields bool
}

// assignment gives a variable a new value.
type assignment struct {
	place place
	value *lang.Node // nil if there is no expression for it
	// meanings are those of the value, once they have been asked for.
	meanings []meaning
}

func (s *scope) variable(name string) *variable {
	if s.variables[name] == nil {
		s.variables[name] = &variable{first: never}
	}
	return s.variables[name]
}

// place is where a node stands, and when it may run.
type place struct {
	file  *file
	scope *scope
	now   moment
	loop  *loop // the outermost around it in its scope, or nil

	isOptional bool // its scope may run without it
	mayWait    bool // the first turn of the loop may pass it over
	isGuarded  bool // it stands under a condition
	isTried    bool // a try would catch its failure
	isDeferred bool // it is in a function, and is seen from the scope around that: it may run at any later time
}

type loop struct {
	end     moment
	mayJump bool // the walk has passed a continue
}

// optional is the place of code that may be passed over.
func (p place) optional() place {
	p.isOptional, p.mayWait = true, p.loop != nil
	return p
}

func (p place) guarded() place {
	p.isGuarded = true
	return p.optional()
}

// isOnMainPath reports whether a run comes to the place without a call, and without passing a condition.
func (p place) isOnMainPath() bool {
	return (p.scope.function == nil || p.scope.isClause && p.scope.around.isOnMainPath()) && p.scope.module.isOnMainPath && !p.isGuarded
}

// latest is the last moment whose assignments can be seen here.
func (p place) latest() moment {
	switch {
	case p.isDeferred:
		return never - 1
	case p.loop != nil:
		return p.loop.end
	}
	return p.now
}

// firstRun is the last moment whose assignments can be seen when this runs for the first time.
func (p place) firstRun() moment {
	if p.isDeferred || p.mayWait {
		return p.latest()
	}
	return p.now
}

// outward gives the place as the scope around its function sees it.
func (p place) outward() place {
	outer := p.scope.around.optional()
	outer.isDeferred = outer.isDeferred || p.isDeferred || !p.scope.isClause
	return outer
}

func (p place) atTop() place {
	for p.scope.function != nil {
		p = p.outward()
	}
	return p
}

// holders yields the place as each scope that has a variable of that name sees it, nearest first, and last the top level.
// With each it says whether the variable hides those further out even while it has no value.
func (p place) holders(name string) iter.Seq2[place, bool] {
	return func(yield func(place, bool) bool) {
		at, depth := p, 0
		for _, binding := range p.scope.function.Bind(name) {
			for ; depth < binding.Depth; depth++ {
				at = at.outward()
			}
			if !yield(at, !binding.Tentative) {
				return
			}
		}
		yield(at.atTop(), false)
	}
}

// mayHaveValue is about the variable of the place's own scope.
func (c *check) mayHaveValue(p place, name string) bool {
	if v := p.scope.variables[name]; v != nil && v.first <= p.firstRun() {
		return true
	}
	return p.scope.function == nil && c.isGiven(p.scope.module, name)
}

// isGiven reports whether a global variable has a value from the start.
func (c *check) isGiven(m *module, name string) bool {
	return m.isScript && (c.defined[name] || c.vars.Get(name).Kind != value.UndefinedKind)
}

// mayBeUnseen reports whether a global variable may have been assigned by a file that could not be read.
func (p place) mayBeUnseen() bool {
	return p.scope.function == nil && p.scope.module.unseenFrom <= p.latest()
}

// globalNames lists in order those that a module has at any time.
func (c *check) globalNames(m *module) []string {
	if m.names == nil {
		m.names = slices.Collect(maps.Keys(m.top.variables))
		if m.isScript {
			m.names = slices.AppendSeq(append(m.names, c.vars.Names()...), maps.Keys(c.defined))
		}
		slices.Sort(m.names)
	}
	return m.names
}

package lint

import (
	"cmp"
	"errors"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/hint"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
)

// A hint takes up to a millisecond, and as long again for each namesPerHint variables to look through.
// So only the first faults get one, and the others theirs once those are mended.
const (
	mostHints    = 30
	namesPerHint = 2000
)

// finding is a fault that has yet to be put in words.
type finding struct {
	check        *check
	place        place
	offset       int
	word         func(hint.Scope) string
	isIncomplete bool
}

func (p place) site(offset int) fault.Site { return fault.Site{Source: p.file.source, Offset: offset} }

// report notes a fault, unless a try would catch it.
func (c *check) report(p place, offset int, word func(hint.Scope) string) {
	if !p.isTried {
		c.findings = append(c.findings, finding{check: c, place: p, offset: offset, word: word})
	}
}

// reportError does nothing for nil.
func (c *check) reportError(p place, offset int, err error) {
	if err == nil {
		return
	}
	c.report(p, offset, func(hints hint.Scope) string {
		if hinted := (*fault.HintedError)(nil); hints.IsBrief && errors.As(err, &hinted) {
			return hinted.Message
		}
		return err.Error()
	})
}

// failure gives the error with which a step of a run fails, or nil.
func failure(step func()) error {
	if thrown := fault.Catch(step); thrown != nil {
		return thrown.Cause
	}
	return nil
}

// sorted leaves one finding for each place.
func sorted(findings []finding) []finding {
	compare := func(a, b finding) int { return cmp.Or(a.place.file.number-b.place.file.number, a.offset-b.offset) }
	slices.SortStableFunc(findings, compare)
	return slices.CompactFunc(findings, func(a, b finding) bool { return compare(a, b) == 0 })
}

func worded(findings []finding) (faults []*lang.Error) {
	spent := 0
	for _, f := range findings {
		hints := f.check.hintsAt(f.place)
		hints.IsBrief = spent >= mostHints
		spent += 1 + (len(f.place.scope.variables)+len(f.place.scope.module.top.variables))/namesPerHint
		faults = append(faults, &lang.Error{Position: lang.Position(f.place.site(f.offset)), Message: f.word(hints), Incomplete: f.isIncomplete})
	}
	return faults
}

// hintsAtStart knows the variables that there are before a script runs, which is when a run meets a syntax error.
func (l *Linter) hintsAtStart() hint.Scope { return hint.Over(l.library, l.vars) }

// hintsAt knows the global variables that may have a value at a place.
func (c *check) hintsAt(p place) hint.Scope {
	top := p.atTop()
	kind := func(name string) value.Kind {
		switch {
		case !c.mayHaveValue(top, name):
			return value.UndefinedKind
		case slices.ContainsFunc(c.candidates(top, name).meanings, meaning.isFunction):
			return value.FunctionKind
		}
		return value.ArrayKind
	}
	names := func() []string {
		return slices.DeleteFunc(slices.Clone(c.globalNames(top.scope.module)), func(name string) bool { return !c.mayHaveValue(top, name) })
	}
	return hint.Scope{Library: c.library, Kind: kind, Names: names}
}

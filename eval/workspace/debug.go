package workspace

import (
	"iter"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
)

// mostFailedCalls are kept, the innermost ones. A runaway recursion has ten thousand.
const mostFailedCalls = 16

// PostMortem keeps the variables of the calls that were under way at the latest error. They may hold much memory,
// so they are let go as soon as other code runs.
type PostMortem struct {
	// IsWanted is set by a prompt. Without it nothing is kept.
	IsWanted bool
	// Calls has the innermost first.
	Calls []FailedCall
	// Visited has copies of all that one of them could see, while code is run among those. Otherwise it is nil.
	Visited *value.Module
}

// FailedCall is one of those calls.
type FailedCall struct {
	Name string
	At   lang.Position // where it had got to

	own    value.Variables // with those of the calls around its definition
	module *value.Module
}

// Capture replaces the calls. The frames have the innermost last, which has stopped at a place in the script.
func (p *PostMortem) Capture(frames []*value.Frame, at lang.Position) {
	if !p.IsWanted || p.Visited != nil {
		return
	}
	p.Release()
	for i := len(frames) - 1; i >= 0 && len(p.Calls) < mostFailedCalls; i-- {
		f := frames[i]
		if !f.Code.Module.IsStd() {
			p.Calls = append(p.Calls, failedCall(f, at))
		}
		if i == 0 || !frames[i-1].Code.Module.IsStd() {
			at = lang.Position(f.Caller)
		}
	}
}

func failedCall(f *value.Frame, at lang.Position) FailedCall {
	call := FailedCall{Name: f.Code.Name, At: at, module: f.Code.Module}
	if f.Code.Scope.IsClause {
		call.Name = "a comprehension"
	}
	for around := f; around != nil; around = around.Parent {
		for name := range around.Code.Scope.Locals.All() {
			slot, _ := around.Code.Scope.Locals.Index(name)
			isVisible := around == f || !around.Finished || f.Code.Scope.Free.Has(name) // a finished call has freed the others
			if cell := call.own.Cell(name); isVisible && cell.Kind == value.UndefinedKind {
				value.Store(cell, outliving(around.Slots[slot]))
			}
		}
	}
	return call
}

// outliving gives a value that needs neither its frame nor a tape.
func outliving(x value.Value) value.Value {
	switch {
	case x.Kind == value.FunctionKind:
		return value.Snapshot(x.Function(), value.Value.Primal)
	case x.Kind != value.TracedKind && (x.HoldsFunction() || x.HoldsTraced()):
		return x.MapParts(func(_ string, part value.Value) value.Value { return outliving(part) })
	}
	return x.Primal()
}

// Cells yields the storage of every variable that is kept.
func (p *PostMortem) Cells() iter.Seq[*value.Value] {
	var cells []*value.Value
	for i := range p.Calls {
		cells = slices.AppendSeq(cells, p.Calls[i].own.Cells())
	}
	if p.Visited != nil {
		cells = slices.AppendSeq(cells, p.Visited.Cells())
	}
	return slices.Values(cells)
}

// Leave ends a visit. What was assigned during it is forgotten.
func (p *PostMortem) Leave() {
	if p.Visited != nil {
		p.Visited.Reset()
	}
	p.Visited = nil
}

// Release lets go of everything.
func (p *PostMortem) Release() {
	p.Leave()
	for i := range p.Calls {
		p.Calls[i].own.Reset()
	}
	p.Calls = nil
}

// Visit has code run among the variables of one of the failed calls, until Leave. It lists the call's own.
func (w Workspace) Visit(call int) []Variable {
	p, c := w.PostMortem, &w.PostMortem.Calls[call]
	p.Leave()
	p.Visited = &value.Module{}
	for _, vars := range []*value.Variables{w.Globals.Of(c.module), &c.own} {
		for _, name := range vars.Names() {
			value.Store(p.Visited.Cell(name), vars.Get(name))
		}
	}
	w.Vars = &c.own
	return w.Variables()
}

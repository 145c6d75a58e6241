package emit

import (
	"fmt"

	"github.com/clrepl/clrepl/eval/internal/fault"
)

// Refusal says what keeps a loop or a statement from being lowered.
type Refusal struct {
	At  fault.Site
	Why string
	// Lasting is set if other values of the variables would make no difference.
	Lasting bool
	// IsEarly is set if nothing is wrong with the code: the work has been interrupted, or the loop is still too short to repay it.
	IsEarly bool
	// WantsConstant is set if it could be lowered with a subscript that is known.
	WantsConstant bool
	// AwaitsSighting is set if the rest could be lowered once the interpreter has been watched doing the statement.
	AwaitsSighting bool
}

// At is the place of the expression under way.
func (e *Builder) At() fault.Site {
	if e.Inside != nil {
		return e.Inside.At
	}
	return fault.Site{Source: e.Source, Offset: e.Node.Offset}
}

// Refuse gives up because of the values that the variables have.
func (e *Builder) Refuse(format string, args ...any) {
	panic(&Refusal{At: e.At(), Why: fmt.Sprintf(format, args...)})
}

// NeedConstant gives up for want of a subscript that is known.
func (e *Builder) NeedConstant(why string) {
	panic(&Refusal{At: e.At(), Why: why, WantsConstant: true})
}

// Unsupported gives up on something that no loop can have.
func (e *Builder) Unsupported(what string) {
	if e.Inside != nil {
		what = e.Inside.Name
	}
	panic(&Refusal{At: e.At(), Why: what + e.cannot(), Lasting: true})
}

func (e *Builder) cannot() string {
	if e.InKernel {
		return " cannot run in a kernel"
	}
	return " cannot be compiled"
}

// RefuseUnless gives up on what the interpreter will report as an error, or does in a way of its own.
func (e *Builder) RefuseUnless(holds bool) {
	if !holds {
		e.Refuse("this%s with such operands", e.cannot())
	}
}

package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/lang"
)

// traceEnds is how many calls are listed from each end of a long trace.
const traceEnds = 5

// ExitError is what Run returns when the program calls exit.
type ExitError struct{ Code int }

func (e *ExitError) Error() string { return fmt.Sprintf("exit status %d", e.Code) }

// execution is the state of one run of a program. guard starts and ends it.
type execution struct {
	ctx         context.Context
	interrupted *atomic.Bool // ctx has ended; cheaper to poll than ctx
	statement   fault.Site   // the top-level statement under way
	calls       []*value.Frame
	outermost   *value.Module          // that the program itself runs in: nil, except under :debug
	located     *fault.Error           // the latest, whose calls the post-mortem has
	levels      int                    // of closures in those calls
	files       []file                 // that are being included or imported
	current     map[*value.Module]bool // the modules whose files have been compared with them in this run
	stack       []value.Value          // arguments and subscripts
}

// guard runs work, and afterwards releases whatever a failure left behind.
func (in *Interpreter) guard(ctx context.Context, work func()) (err error) {
	if in.context.Device == nil {
		return errors.New("the interpreter is closed")
	}
	interrupted := new(atomic.Bool)
	interrupted.Store(ctx.Err() != nil)
	defer context.AfterFunc(ctx, func() { interrupted.Store(true) })()
	in.run = execution{ctx: ctx, interrupted: interrupted, outermost: in.postMortem.Visited}
	if in.postMortem.Visited == nil {
		in.postMortem.Release()
	}
	in.device().SetContext(ctx)
	in.context.WatchBuilds()
	checkpoint := in.device().Checkpoint()
	defer func() {
		err = in.recovered(recover())
		if err == nil && in.postMortem.Visited == nil { // a try may have caught one
			in.postMortem.Release()
		}
		in.unwind(depths{})
		if trap := in.context.Trap; trap != nil {
			trap.Reset()
		}
		in.device().ReleaseSince(checkpoint)
		in.device().SetContext(context.Background())
		err = cmp.Or(err, in.settleGlobals())
		in.vars.DropUnusedModules()
	}()
	work()
	if trap := in.context.Trap; trap != nil {
		trap.Settle()
	}
	return nil
}

// depths is how much is under way.
type depths struct{ calls, files, stack int }

func (e *execution) depths() depths { return depths{len(e.calls), len(e.files), len(e.stack)} }

// unwind ends what a failure has left under way.
func (in *Interpreter) unwind(to depths) {
	for len(in.run.calls) > to.calls {
		in.leave()
	}
	in.noteInnermost() // a call may have failed before it began
	in.run.files, in.run.stack = in.run.files[:to.files], in.run.stack[:to.stack]
}

// settleGlobals works out the deferred values, so that none outlasts a run.
func (in *Interpreter) settleGlobals() (err error) {
	for _, cells := range []iter.Seq[*value.Value]{in.vars.Cells(), in.postMortem.Cells()} {
		for cell := range cells {
			if cell.Kind == value.DeferredKind {
				err = cmp.Or(err, in.settle(cell))
			}
		}
	}
	return err
}

// settle leaves a variable without a value if the device cannot give it.
func (in *Interpreter) settle(cell *value.Value) (err error) {
	defer func() {
		err = in.recovered(recover())
		if err != nil {
			value.Store(cell, value.Value{})
		}
	}()
	value.Settle(cell)
	return nil
}

func (in *Interpreter) recovered(thrown any) error {
	e := &in.run
	switch thrown := thrown.(type) {
	case nil:
		return nil
	case fault.Exit:
		return &ExitError{Code: thrown.Code}
	case *fault.Error:
		in.locate(thrown)
		if errors.Is(thrown.Cause, ir.ErrInterrupted) && e.ctx.Err() != nil {
			thrown.Cause = e.ctx.Err()
		}
		return thrown
	}
	return &fault.Error{At: lang.Position(e.statement), Cause: fmt.Errorf("internal error, please report it: %v", thrown)}
}

// locate notes where a failure stands, while the calls around it are still under way.
func (in *Interpreter) locate(failure *fault.Error) {
	in.blameCaller(failure)
	if failure.Trace == nil {
		failure.Trace = in.run.trace()
	}
	if in.run.located != failure {
		in.run.located = failure
		in.postMortem.Capture(in.run.calls, failure.At)
	}
}

// poll stops the program if its context has ended.
func (e *execution) poll(at fault.Site) {
	if e.interrupted.Load() {
		e.stop(at)
	}
}

// stop is apart from poll so that poll is small enough to be inlined.
func (e *execution) stop(at fault.Site) { at.Check(e.ctx.Err()) }

// trace lists the calls and includes under way, innermost first.
func (e *execution) trace() []string {
	var lines []string
	var calls []string
	for depth, f := range e.calls {
		if !f.Code.Scope.IsClause && !f.Code.Module.IsStd() {
			calls = append(calls, fmt.Sprintf("in %s, called at %s", f.Code.Name, cmp.Or(outermostStd(e.calls[:depth]), f).Caller))
		}
	}
	for i, call := range slices.Backward(calls) {
		hidden := len(calls) - 2*traceEnds
		switch {
		case i < traceEnds || i >= traceEnds+hidden:
			lines = append(lines, call)
		case i == traceEnds:
			lines = append(lines, "... "+fault.Plural(hidden, "more call"))
		}
	}
	for _, file := range slices.Backward(e.files) {
		lines = append(lines, fmt.Sprintf("%sed at %s", strings.TrimSuffix(file.verb, "e"), file.at))
	}
	return slices.Compact(lines)
}

// push evaluates expressions onto the stack, which saves allocating a slice for each
// call. The values are good until pop.
func (e *execution) push(expressions []expression, f *value.Frame) []value.Value {
	for _, run := range expressions {
		x := run(f)
		e.stack = append(e.stack, x)
	}
	return e.stack[len(e.stack)-len(expressions) : len(e.stack) : len(e.stack)]
}

// pushArguments is push for a call, which may spread some.
func (e *execution) pushArguments(s *callSite, arguments []expression, f *value.Frame) []value.Value {
	args := e.push(arguments, f)
	if !s.spreads {
		return args
	}
	// The items are pushed after the arguments, and then take their place.
	first, end := len(e.stack)-len(args), len(e.stack)
	e.stack = spreadOut(s.Site, e.stack, args)
	e.stack = append(e.stack[:first], e.stack[end:]...)
	return slices.Clip(e.stack[first:])
}

func (e *execution) pop(values []value.Value) { e.stack = e.stack[:len(e.stack)-len(values)] }

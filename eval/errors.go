package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/agnivade/levenshtein"

	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/lang"
)

// traceEnds is how many calls are listed from each end of a long trace.
const traceEnds = 5

// ExitError is what Run returns when the program calls exit.
type ExitError struct{ Code int }

func (e *ExitError) Error() string { return fmt.Sprintf("exit status %d", e.Code) }

// runError is a fault in a running program. Evaluation unwinds by panicking with one, which keeps
// error checks out of the inner loops; guard turns it back into a returned error.
type runError struct {
	at    lang.Position
	cause error
	trace []string
}

func (e *runError) Unwrap() error { return e.cause }

func (e *runError) Error() string {
	if e.at.Source == nil {
		return e.cause.Error()
	}
	text := e.cause.Error()
	var syntax *lang.Error
	if errors.Is(e.cause, context.Canceled) {
		text = "interrupted"
	}
	if !errors.As(e.cause, &syntax) {
		text = (&lang.Error{Position: e.at, Message: text}).Error()
	}
	return strings.Join(append([]string{text}, e.trace...), "\n  ")
}

// site is a place in a program that can fail.
type site lang.Position

func (s site) fail(format string, args ...any) {
	s.check(fmt.Errorf(format, args...))
}

func (s site) check(err error) {
	if err != nil {
		panic(&runError{at: lang.Position(s), cause: err})
	}
}

// guard runs work, and afterwards releases whatever a failure left behind.
func (in *Interpreter) guard(ctx context.Context, work func()) (err error) {
	if in.dev == nil {
		return errors.New("the interpreter is closed")
	}
	in.ctx = ctx
	interrupted := new(atomic.Bool)
	interrupted.Store(ctx.Err() != nil)
	in.interrupted = interrupted
	defer context.AfterFunc(ctx, func() { interrupted.Store(true) })()
	in.dev.SetContext(ctx)
	mark := in.graph().Checkpoint()
	defer func() {
		err = in.recovered(recover())
		for len(in.calls) > 0 {
			in.leave()
		}
		in.includes, in.stack = nil, in.stack[:0]
		in.graph().ReleaseSince(mark)
		in.dev.SetContext(context.Background())
	}()
	work()
	return nil
}

func (in *Interpreter) recovered(thrown any) error {
	switch fault := thrown.(type) {
	case nil:
		return nil
	case *ExitError:
		return fault
	case *runError:
		if errors.Is(fault.cause, ir.ErrInterrupted) && in.ctx.Err() != nil {
			fault.cause = in.ctx.Err()
		}
		fault.trace = in.trace()
		return fault
	}
	return &runError{at: lang.Position(in.statement), cause: fmt.Errorf("internal error, please report it: %v", thrown)}
}

// poll stops the program if its context has ended.
func (in *Interpreter) poll(at site) {
	if in.interrupted.Load() {
		in.stop(at)
	}
}

// stop is apart from poll so that poll is small enough to be inlined.
func (in *Interpreter) stop(at site) { at.check(in.ctx.Err()) }

// trace lists the calls and includes under way, innermost first.
func (in *Interpreter) trace() []string {
	var lines []string
	for i, f := range slices.Backward(in.calls) {
		hidden := len(in.calls) - 2*traceEnds
		switch {
		case i < traceEnds || i >= traceEnds+hidden:
			lines = append(lines, fmt.Sprintf("in %s, called at %s", f.code.name, lang.Position(f.caller)))
		case i == traceEnds:
			lines = append(lines, "... "+plural(hidden, "more call"))
		}
	}
	for _, at := range slices.Backward(in.includes) {
		lines = append(lines, fmt.Sprintf("included at %s", lang.Position(at)))
	}
	return slices.Compact(lines)
}

// suggest gives "; did you mean x?" for the candidate nearest to a mistyped name, or "" if none is near.
// Of two that are as near, the earlier wins.
func suggest(name string, candidates []string) string {
	const longestTypo = 64 // comparing costs the product of the lengths
	if len(name) > longestTypo {
		return ""
	}
	best, bestCost := "", len(name)/2+2
	for _, candidate := range candidates {
		if cost := typoCost(fold(name), fold(candidate)); cost < bestCost && candidate != name {
			best, bestCost = candidate, cost
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

// typoCost counts 2 for each edit, and half that when the letters are only out of order.
func typoCost(a, b string) int {
	edits := levenshtein.ComputeDistance(a, b)
	if slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b)))) {
		return edits
	}
	return 2 * edits
}

// fold drops what does not matter in the name of a built-in.
func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

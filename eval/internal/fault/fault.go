// Package fault is how a running program fails: an Error at a Site in its text, with hints for mistyped
// names. It knows positions, and nothing of values.
package fault

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/internal/plaintext"
	"github.com/clrepl/clrepl/lang"
)

// Error is a fault in a running program. Evaluation unwinds by panicking with one, which keeps
// error checks out of the inner loops; the interpreter turns it back into a returned error.
type Error struct {
	At    lang.Position
	Cause error
	Trace []string
}

func (e *Error) Unwrap() error { return e.Cause }

func (e *Error) Error() string {
	if e.At.Source == nil {
		return plaintext.Lines(e.Cause.Error())
	}
	text := e.Cause.Error()
	var syntax *lang.Error
	if errors.Is(e.Cause, context.Canceled) {
		text = "interrupted"
	}
	if !errors.As(e.Cause, &syntax) {
		text = (&lang.Error{Position: e.At, Message: plaintext.Lines(text)}).Error()
	}
	return strings.Join(append([]string{text}, e.Trace...), "\n  ")
}

// Site is a place in a program that can fail. The zero value is no place.
type Site lang.Position

// Fail stops the program with a message.
func (s Site) Fail(format string, args ...any) {
	s.Check(fmt.Errorf(format, args...))
}

// Check stops the program if err is not nil.
func (s Site) Check(err error) {
	if err != nil {
		panic(&Error{At: lang.Position(s), Cause: err})
	}
}

// HintedError is a message whose hint takes a search, and so is worked out only when it is shown.
type HintedError struct {
	Message string
	Hint    func() string
}

func (e *HintedError) Error() string { return e.Message + e.Hint() }

// FailWithHint is Fail for such a message.
func (s Site) FailWithHint(hint func() string, format string, args ...any) {
	s.Check(&HintedError{fmt.Sprintf(format, args...), hint})
}

// Catch gives the error that some work fails with, or nil.
func Catch(work func()) (failure *Error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case *Error:
			failure = thrown
		default:
			panic(thrown)
		}
	}()
	work()
	return nil
}

// Exit is what the built-in exit panics with.
type Exit struct{ Code int }

// String gives file:line:column.
func (s Site) String() string { return lang.Position(s).String() }

// Package session is one sitting with an interpreter, as the prompt and the notebook kernel share it: entries, the colon
// commands, completion and the tour. It reads no keys and opens no sockets.
package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu/graph"
)

// Session runs entries on a device, which it owns.
type Session struct {
	// Colours, Wrap and Name may be set before the first entry. Wrap breaks a line of prose; without it there is no tour.
	Colours Palette
	Wrap    func(line string) string
	// Name is what errors call the next entry. Empty is "prompt".
	Name string

	options     eval.Options
	out, errOut io.Writer
	dev         *graph.Device
	in          *eval.Interpreter
	tour        *tour  // nil unless one is under way
	comment     string // the entries just before, if they were only comments
}

// Start makes the interpreter.
func (s *Session) Start(dev *graph.Device, options eval.Options) (err error) {
	s.options, s.out, s.errOut = options, options.Stdout, options.Stderr
	s.dev, s.options.OpenDevice = dev, dev
	s.in, err = eval.New(s.options)
	return err
}

// Close frees the variables and the device.
func (s *Session) Close() {
	s.in.Close()
	s.dev.Close()
}

// Interpreter gives the one that entries now go to.
func (s *Session) Interpreter() *eval.Interpreter { return s.in }

// Place names the device and the default type.
func (s *Session) Place() string {
	return fmt.Sprintf("%s, %s", s.dev.Info().Name, s.dev.DefaultFloat())
}

// Greet shows the banner.
func (s *Session) Greet() {
	fmt.Fprintln(s.out, s.Colours.faint("clrepl on "+s.Place()+". Try :tour or :help"))
}

// InTour reports whether one is under way.
func (s *Session) InTour() bool { return s.tour != nil }

// Execute runs an entry, as far as its first error.
func (s *Session) Execute(ctx context.Context, entry string) error {
	if s.tour != nil && strings.TrimSpace(entry) == "" {
		return s.nextStep(ctx)
	}
	if startsWithElse(entry) {
		return errors.New(`the if has run already; at the prompt, write "} else {" on one line`)
	}
	linesBefore := 0
	for _, part := range splitEntry(s.withComment(entry)) {
		var err error
		switch code := s.bareCommand(part); {
		case isCommand(code):
			err = s.runCommand(ctx, code)
		case s.Name == "":
			err = s.in.Workspace().Enter(ctx, code)
		default: // the whole entry is in view, so its lines keep their numbers
			err = s.in.Workspace().EnterAs(ctx, s.Name, strings.Repeat("\n", linesBefore)+code)
		}
		linesBefore += strings.Count(part, "\n")
		if err != nil {
			return err
		}
	}
	return nil
}

// withComment joins a function to the comments that were typed above it, since ?name shows those.
func (s *Session) withComment(entry string) string {
	above, line := s.comment, strings.TrimSpace(entry)
	s.comment = ""
	switch {
	case s.Name != "":
	case strings.HasPrefix(line, "#") && !strings.Contains(line, "\n"):
		s.comment = above + line + "\n"
	case strings.HasPrefix(line, "fn "):
		return above + entry
	}
	return entry
}

// ErrorText gives the lines to show for an error, with the first in colour.
func (s *Session) ErrorText(err error) string {
	text := err.Error()
	if errors.Is(err, context.Canceled) {
		text = strings.Replace(text, context.Canceled.Error(), "interrupted", 1)
	}
	message, _, _ := strings.Cut(text, "\n")
	return s.Colours.fault(message) + text[len(message):]
}

// Report shows an error, if there is one.
func (s *Session) Report(err error) {
	if err != nil {
		fmt.Fprintln(s.errOut, s.ErrorText(err))
	}
}

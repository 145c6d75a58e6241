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
	"github.com/clrepl/clrepl/eval/workspace"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/lang"
)

// Session runs entries on a device, which it owns.
type Session struct {
	// Colours, Wrap and Name may be set before the first entry. Wrap breaks a line of prose; without it there is no tour.
	Colours Palette
	Wrap    func(line string) string
	// Edit gives a text as the user has changed it in an editor. Without it there is no :edit.
	Edit func(text string) (string, error)
	// Name is what errors call the next entry. Empty is "prompt".
	Name string

	options     eval.Options
	out, errOut io.Writer
	dev         *graph.Device
	in          *eval.Interpreter
	tour        *tour       // nil unless one is under way
	lastInput   string      // the latest entry with code in it
	comment     string      // the entries just before, if they were only comments
	origin      lang.Origin // in its entry, of the code that is about to run
}

// Start makes the interpreter.
func (s *Session) Start(dev *graph.Device, options eval.Options) (err error) {
	s.options, s.out, s.errOut = options, options.Stdout, options.Stderr
	s.dev, s.options.OpenDevice = dev, dev
	s.in, err = newInterpreter(s.options)
	return err
}

func newInterpreter(options eval.Options) (*eval.Interpreter, error) {
	in, err := eval.New(options)
	if err == nil {
		in.Workspace().PostMortem.IsWanted = true
	}
	return in, err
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
	if s.tour != nil && !s.InDebug() && strings.TrimSpace(entry) == "" {
		return s.nextStep(ctx)
	}
	if startsWithElse(entry) {
		return errors.New(`the if has run already; at the prompt, write "} else {" on one line`)
	}
	if codeOf(s.bareCommand(entry)) != "" && strings.TrimSpace(entry) != "" {
		s.lastInput = entry
	}
	linesAbove := 0
	for _, part := range splitEntry(s.withComment(entry)) {
		s.origin = lang.Origin{LinesAbove: linesAbove}
		if err := s.runPart(ctx, s.bareCommand(part)); err != nil {
			return err
		}
		if s.Name != "" { // the whole entry is in view, so its lines keep their numbers
			linesAbove += strings.Count(part, "\n")
		}
	}
	return nil
}

// runPart runs one command, or the code between two.
func (s *Session) runPart(ctx context.Context, part string) error {
	if !isCommand(part) {
		return s.atOrigin().Enter(ctx, part)
	}
	command := lang.Position{Source: s.atOrigin().Source(part), Offset: strings.Index(part, ":")}
	err := s.runCommand(ctx, part)
	if err != nil && s.Name != "" && !workspace.HasPosition(err) {
		return fmt.Errorf("%s: %w", command, err)
	}
	return err
}

// atOrigin gives the workspace, for code that starts at the origin.
func (s *Session) atOrigin() workspace.Workspace {
	w := s.in.Workspace()
	w.Name, w.Origin = s.Name, s.origin
	return w
}

// skip moves the origin from the start of a line to the end of a text.
func (s *Session) skip(text string) {
	s.origin.LinesAbove += strings.Count(text, "\n")
	s.origin.Lead = text[strings.LastIndexByte(text, '\n')+1:]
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

// Package shell is the interactive prompt: the terminal, line editing and history. Package session runs what is typed.
package shell

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"sync"
	"time"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/front/session"
)

// bannerWait lets a device that opens at once put its banner up before the first prompt is drawn.
const bannerWait = 30 * time.Millisecond

// proseWidth is a line that is easy to read.
const proseWidth = 78

const tourPrompt, debugPrompt = "tour> ", "debug> "

// shell is one sitting at the prompt.
type shell struct {
	session.Session
	options eval.Options
}

// Run reads standard input until it ends or the user leaves, and gives the exit status. An error
// means that the device or the options cannot be had. If first is set, it runs before the prompt
// shows, and may end the sitting with its status.
func Run(options eval.Options, first func(*eval.Interpreter) (status int, final bool)) (int, error) {
	return run(options, first, gpu.Open)
}

type opener func(gpu.Options) (*graph.Device, error)

func run(options eval.Options, first func(*eval.Interpreter) (int, bool), open opener) (int, error) {
	// Listening throughout keeps a Ctrl-C that falls between two statements from ending the process.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	options.Stdin, options.Stdout, options.Stderr = os.Stdin, Wrapped(os.Stdout), Wrapped(os.Stderr)
	s := &shell{options: options}
	s.Colours, s.Wrap = paletteFor(os.Stdout, os.Stderr), func(line string) string { return wrap(line, min(proseWidth, screenWidth())) }
	opened, ready := s.openInBackground(open, isTerminal(os.Stdin))
	select {
	case <-opened:
	case <-time.After(bannerWait):
	}
	if first != nil || isClosed(opened) {
		if err := ready(); err != nil {
			return 0, err
		}
	}
	if first != nil {
		if status, final := first(s.Interpreter()); final {
			return status, nil
		}
	}
	lines, err := s.newLineReader(opened, ready)
	if err != nil {
		return 0, err
	}
	s.Edit = func(text string) (string, error) {
		edited, err := inExternalEditor(text)
		lines.remember(edited)
		return edited, err
	}
	return s.converse(lines, ready, interrupts) // the system frees a device faster than its driver does
}

// openInBackground starts the device, as a driver can take a second. Opened is closed when that is
// over. Ready waits for it and, the first time, makes the interpreter and shows the banner.
func (s *shell) openInBackground(open opener, banner bool) (opened <-chan struct{}, ready func() error) {
	var dev *graph.Device
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		dev, err = open(session.DeviceOptions(s.options))
	}()
	return done, sync.OnceValue(func() error {
		<-done
		if err != nil {
			return err
		}
		if err := s.Start(dev, s.options); err != nil {
			return err
		}
		if banner {
			s.Greet()
		}
		return nil
	})
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (s *shell) converse(lines lineReader, ready func() error, interrupts <-chan os.Signal) (int, error) {
	for {
		entry, readErr := readEntry(lines, s.prompt())
		if err := ready(); err != nil {
			return 0, err
		}
		switch {
		case errors.Is(readErr, errAbandoned):
			continue
		case errors.Is(readErr, io.EOF) && (s.InTour() || s.InDebug()):
			entry = ":quit"
		case errors.Is(readErr, io.EOF):
			return 0, nil
		case readErr != nil:
			return 0, readErr
		}
		err := interruptibly(interrupts, func(ctx context.Context) error { return s.Execute(ctx, entry) })
		if exit := (*eval.ExitError)(nil); errors.As(err, &exit) {
			return exit.Code, nil
		}
		if errors.Is(err, context.Canceled) {
			lines.interrupted()
		}
		s.Report(err)
	}
}

// interruptibly runs work with a context that ends at the next Ctrl-C.
func interruptibly(interrupts <-chan os.Signal, work func(context.Context) error) error {
	ctx, cancel := context.WithCancel(context.Background())
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer cancel()
	select {
	case <-interrupts: // from before the entry was complete
	default:
	}
	watcher.Go(func() {
		select {
		case <-interrupts:
			cancel()
		case <-ctx.Done():
		}
	})
	return Terminably(ctx, work)
}

func (s *shell) prompt() string {
	if s.InDebug() {
		return debugPrompt
	}
	if s.InTour() {
		return tourPrompt
	}
	return session.FirstPrompt
}

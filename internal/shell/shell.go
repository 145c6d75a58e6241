// Package shell is the interactive prompt: line editing, history, completion, the colon commands
// and the tour. It runs what is typed through package eval.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"time"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu"
)

// bannerWait lets a device that opens at once put its banner up before the first prompt is drawn.
const bannerWait = 30 * time.Millisecond

// shell is one sitting at the prompt.
type shell struct {
	options     eval.Options
	out, errOut io.Writer
	colours     palette

	dev  *gpu.Device
	in   *eval.Interpreter
	tour *tour // nil unless one is under way
}

// Run reads standard input until it ends or the user leaves, and gives the exit status. An error
// means that the device or the options cannot be had. If first is set, it runs before the prompt
// shows, and may end the sitting with its status.
func Run(options eval.Options, first func(*eval.Interpreter) (status int, final bool)) (int, error) {
	return run(options, first, gpu.Open)
}

type opener func(gpu.Options) (*gpu.Device, error)

func run(options eval.Options, first func(*eval.Interpreter) (int, bool), open opener) (int, error) {
	// Listening throughout keeps a Ctrl-C that falls between two statements from ending the process.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	options.Stdin, options.Stdout, options.Stderr = os.Stdin, Wrapped(os.Stdout), Wrapped(os.Stderr)
	s := &shell{options: options, out: options.Stdout, errOut: options.Stderr, colours: paletteFor(os.Stdout, os.Stderr)}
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
		if status, final := first(s.in); final {
			return status, nil
		}
	}
	lines, err := s.newLineReader(opened, ready)
	if err != nil {
		return 0, err
	}
	return s.converse(lines, ready, interrupts) // the system frees a device faster than its driver does
}

// openInBackground starts the device, as a driver can take a second. Opened is closed when that is
// over. Ready waits for it and, the first time, makes the interpreter and shows the banner.
func (s *shell) openInBackground(open opener, banner bool) (opened <-chan struct{}, ready func() error) {
	var dev *gpu.Device
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		dev, err = open(gpu.Options{Device: s.options.Device, Memory: s.options.Memory})
	}()
	return done, sync.OnceValue(func() error {
		if <-done; err != nil {
			return err
		}
		if err := s.start(dev); err != nil {
			return err
		}
		if banner {
			fmt.Fprintln(s.out, s.colours.faint("clrepl on "+s.place()+". Try :tour or :help"))
		}
		return nil
	})
}

func (s *shell) start(dev *gpu.Device) (err error) {
	s.dev, s.options.OpenDevice = dev, dev
	s.in, err = eval.New(s.options)
	return err
}

// place names the device and the default type.
func (s *shell) place() string { return fmt.Sprintf("%s, %s", s.dev.Info().Name, s.dev.DefaultFloat()) }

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
		case errors.Is(readErr, io.EOF) && s.tour != nil:
			entry = ":quit"
		case errors.Is(readErr, io.EOF):
			return 0, nil
		case readErr != nil:
			return 0, readErr
		}
		err := interruptibly(interrupts, func(ctx context.Context) error { return s.execute(ctx, entry) })
		if exit := (*eval.ExitError)(nil); errors.As(err, &exit) {
			return exit.Code, nil
		}
		if errors.Is(err, context.Canceled) {
			lines.interrupted()
		}
		s.report(err)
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
	if s.tour != nil {
		return tourPrompt
	}
	return firstPrompt
}

// execute runs an entry, as far as its first error.
func (s *shell) execute(ctx context.Context, entry string) error {
	if s.tour != nil && strings.TrimSpace(entry) == "" {
		return s.nextStep(ctx)
	}
	if startsWithElse(entry) {
		return errors.New(`the if has run already; at the prompt, write "} else {" on one line`)
	}
	for _, part := range splitEntry(entry) {
		var err error
		if part = s.bareCommand(part); isCommand(part) {
			err = s.runCommand(ctx, part)
		} else {
			err = s.in.Workspace().Enter(ctx, part)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// report shows an error, with its first line in colour.
func (s *shell) report(err error) {
	if err == nil {
		return
	}
	text := err.Error()
	if errors.Is(err, context.Canceled) {
		text = strings.Replace(text, context.Canceled.Error(), "interrupted", 1)
	}
	message, _, _ := strings.Cut(text, "\n")
	fmt.Fprintln(s.errOut, s.colours.fault(message)+text[len(message):])
}

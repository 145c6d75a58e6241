//go:build unix

package shell

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/front/session"
	"github.com/clrepl/clrepl/internal/scripttest"
)

// patience only ends a test that would hang.
const patience = 2 * time.Minute

// TestMain is the prompt itself when a test starts it with a device. That opens once file 3 is closed.
func TestMain(m *testing.M) {
	device := os.Getenv("SHELL_TEST_DEVICE")
	if device == "" {
		os.Exit(m.Run())
	}
	status, err := run(eval.Options{Device: device}, nil, func(options gpu.Options) (*graph.Device, error) {
		_, _ = io.ReadAll(os.NewFile(3, "gate"))
		return gpu.Open(options)
	})
	if err != nil {
		fmt.Println(err)
		status = 2
	}
	os.Exit(status)
}

// sitting is the prompt on a pseudo-terminal.
type sitting struct {
	t        *testing.T
	process  *exec.Cmd
	terminal *os.File
	gate     *os.File
	output   chan string
	unread   string
}

// launch starts the prompt in dir, with the device not yet open. Later settings in env win.
func launch(t *testing.T, dir string, width uint16, env ...string) *sitting {
	self, err := os.Executable()
	must(t, err)
	gate, opener, err := os.Pipe()
	must(t, err)
	defer gate.Close()
	s := &sitting{t: t, process: exec.CommandContext(t.Context(), self), gate: opener, output: make(chan string)}
	s.process.Dir, s.process.ExtraFiles = dir, []*os.File{gate}
	s.process.Env = append(os.Environ(), "SHELL_TEST_DEVICE=host", "TERM=xterm", "NO_COLOR=1", "CLREPL_HISTORY="+filepath.Join(dir, "history"))
	s.process.Env = append(s.process.Env, env...)
	s.terminal, err = pty.StartWithSize(s.process, &pty.Winsize{Rows: 24, Cols: width})
	must(t, err)
	go func() {
		defer close(s.output)
		for buffer := make([]byte, inputBuffer); ; {
			n, err := s.terminal.Read(buffer)
			s.output <- string(buffer[:n])
			if err != nil {
				return
			}
		}
	}()
	t.Cleanup(func() {
		for range s.output { // the test's context has ended, and the process with it
		}
		_ = s.process.Wait()
		s.terminal.Close()
		s.gate.Close()
	})
	return s
}

// sit starts the prompt and waits until it takes keys.
func sit(t *testing.T, dir string, width uint16, env ...string) *sitting {
	s := launch(t, dir, width, env...)
	s.gate.Close()
	s.until("clrepl")
	s.until(session.FirstPrompt)
	return s
}

// until gives the output up to the next marker.
func (s *sitting) until(marker string) string {
	s.t.Helper()
	for deadline := time.After(patience); ; {
		if before, after, found := strings.Cut(s.unread, marker); found {
			s.unread = after
			return before
		}
		select {
		case more, open := <-s.output:
			s.unread += more
			if !open {
				s.t.Fatalf("the prompt ended before %q, with %q", marker, s.unread)
			}
		case <-deadline:
			s.t.Fatalf("no %q came after %q", marker, s.unread)
		}
	}
}

func (s *sitting) press(keys string) {
	s.t.Helper()
	_, err := s.terminal.WriteString(keys)
	must(s.t, err)
}

// answer gives what shows before the next prompt, which then takes keys.
func (s *sitting) answer() string {
	s.t.Helper()
	shown := s.until(pasteOn)
	prompts := regexp.MustCompile(`(>>>|\.\.\.|tour>)$`)
	for !prompts.MatchString(s.until(" ")) {
	}
	return strings.ReplaceAll(shown, "\r", "")
}

// shows presses keys that end a line, and checks the answer, which starts with that line.
func (s *sitting) shows(keys, want string) {
	s.t.Helper()
	s.press(keys)
	s.until(pasteOff)
	if got := s.answer(); !scripttest.Matches(want, got) {
		s.t.Errorf("%q showed %q, want %q", keys, got, want)
	}
}

// completes presses Tab on its own, as a person does.
func (s *sitting) completes(typed, want string) {
	s.t.Helper()
	s.press(typed + "\t")
	s.until(want)
	s.shows("\x03", "^C\n")
}

func (s *sitting) exits(want int) {
	s.t.Helper()
	for deadline, open := time.After(patience), true; open; {
		select {
		case _, open = <-s.output:
		case <-deadline:
			s.t.Fatal("the prompt did not end")
		}
	}
	var exit *exec.ExitError
	if err := s.process.Wait(); err != nil && !errors.As(err, &exit) || s.process.ProcessState.ExitCode() != want {
		s.t.Errorf("got %v, want exit status %d", err, want)
	}
}

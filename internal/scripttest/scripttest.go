// Package scripttest runs tests that are written in the language itself, on both engines.
//
// A file holds cases with blank lines between them. Each case is a program for a fresh interpreter,
// run in an empty folder, with its expectations in comments:
//
//	v = [1, 2]; v.scale(3)
//	v[5]
//	#> [3, 6]
//	#! index 5
//
// The "#>" lines are the whole output. Each "#!" line is text that the error's message must
// contain; without one the program must succeed. Reference counts must add up
// at the end of a case, and no buffer may outlive it.
// A case with the line "#needs f64" is left out on a device without doubles.
// One with the line "#trap nan" runs as under --trap-nan, and on the host with each choice of --loops.
//
// Without an OpenCL driver those tests skip, or fail if CLREPL_REQUIRE_OPENCL is 1.
// CLREPL_TEST_DEVICE names the OpenCL device to use, as --device would. A driver for processors
// runs only a sample of the cases, unless CLREPL_TEST_ALL is 1.
package scripttest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/opencl"
)

// OnEachEngine runs a subtest on the host engine and one on an OpenCL device. Each program runs as its own kernel.
func OnEachEngine(t *testing.T, test func(t *testing.T, dev *graph.Device)) {
	t.Helper()
	onEachEngine(t, opencl.BytecodeOff, test)
}

// OnEachEngineInBytecode is for a test of what lies above the generated kernels, which would need hundreds of them.
// A driver that builds slowly runs it through the bytecode kernel, and leaves it out of a sample.
func OnEachEngineInBytecode(t *testing.T, test func(t *testing.T, dev *graph.Device)) {
	t.Helper()
	onEachEngine(t, opencl.BytecodeOnly, func(t *testing.T, dev *graph.Device) {
		gputest.SkipInSample(t, dev.Info())
		test(t, dev)
	})
}

func onEachEngine(t *testing.T, ifSlow opencl.BytecodeMode, test func(t *testing.T, dev *graph.Device)) {
	t.Run("host", func(t *testing.T) { test(t, open(t, "host", opencl.BytecodeOff)) })
	t.Run("opencl", func(t *testing.T) {
		mode := opencl.BytecodeOff
		if gputest.BuildsSlowly(gputest.Chosen(t).Info) {
			mode = ifSlow
		}
		test(t, open(t, cmp.Or(os.Getenv("CLREPL_TEST_DEVICE"), "opencl"), mode))
	})
}

// Choice gives the name by which a device can be opened again.
func Choice(dev *graph.Device) string {
	if info := dev.Info(); info.Platform != "" {
		return info.Name
	}
	return "host"
}

func open(t *testing.T, name string, mode opencl.BytecodeMode) *graph.Device {
	t.Setenv("CLREPL_BYTECODE", cmp.Or(os.Getenv("CLREPL_BYTECODE"), string(mode)))
	t.Setenv("CLREPL_CACHE", "") // the user's is left alone
	dev, err := gpu.Open(gpu.Options{Device: name})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(dev.Close)
	return dev
}

// Run runs the cases in the files that match a pattern, on each engine.
func Run(t *testing.T, pattern string) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no script matches %s: %v", pattern, err)
	}
	OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		for _, path := range paths {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".clv"), func(t *testing.T) { runFile(t, dev, path) })
		}
	})
}

// sampleStep says which cases of a file are in the sample that gputest.Samples asks for.
// The first case is not among them, as it often calls many functions. So a short file has none.
const sampleStep = 20

func runFile(t *testing.T, dev *graph.Device, path string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range Split(string(text)) {
		if (c.needsDoubles && !dev.Info().Doubles) || (gputest.Samples(dev.Info()) && (i+1)%sampleStep != 0) {
			continue
		}
		t.Chdir(t.TempDir())
		modes := []string{"auto"}
		if c.trapsNaN && dev.IsHost() {
			modes = append(modes, "off", "always")
		}
		for _, loops := range modes {
			if fault := c.run(t, dev, path, loops); fault != "" {
				t.Errorf("\n%s:%d: with loops %s: %s", path, c.Line, loops, fault)
			}
		}
	}
}

// Case is one program of a file, with what is expected of it.
type Case struct {
	Line    int
	Program string
	output  string
	Errors  []string // what its error must contain; nil if it must succeed

	needsDoubles, trapsNaN bool
}

// Split gives the cases in the text of a file.
func Split(text string) []*Case {
	var cases []*Case
	var current *Case
	for i, line := range strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		if line == "" {
			current = nil
			continue
		}
		if current == nil {
			// The padding gives errors the line numbers of the file.
			current = &Case{Line: i + 1, Program: strings.Repeat("\n", i)}
			cases = append(cases, current)
		}
		current.Program += line + "\n"
		if line == "#needs f64" {
			current.needsDoubles = true
		}
		current.trapsNaN = current.trapsNaN || line == "#trap nan"
		if output, found := strings.CutPrefix(line, "#>"); found {
			current.output += strings.TrimPrefix(output, " ") + "\n"
		}
		if message, found := strings.CutPrefix(line, "#!"); found {
			current.Errors = append(current.Errors, strings.TrimSpace(message))
		}
	}
	return cases
}

// run says what went wrong, or gives "".
func (c *Case) run(t *testing.T, dev *graph.Device, path, loops string) string {
	var output strings.Builder
	dev.ResetPeak() // or an earlier case's peak would hide this one's
	liveBefore := dev.Stats().LiveBuffers
	in, err := eval.New(eval.Options{OpenDevice: dev, Stdout: &output, Stderr: t.Output(), TrapNaN: c.trapsNaN, Loops: loops})
	if err != nil {
		return err.Error()
	}
	err = in.Run(t.Context(), path, c.Program)
	audit := in.Workspace().Audit()
	in.Close()
	if audit != nil {
		return audit.Error()
	}
	if fault := c.checkError(err); fault != "" {
		return fault
	}
	if output.String() != c.output {
		return fmt.Sprintf("showed\n%swant\n%s", &output, c.output)
	}
	if leaked := dev.Stats().LiveBuffers - liveBefore; leaked != 0 {
		return fmt.Sprintf("%d buffers are still live", leaked)
	}
	return ""
}

func (c *Case) checkError(err error) string {
	switch {
	case err == nil && c.Errors == nil:
		return ""
	case err == nil:
		return fmt.Sprintf("succeeded, want an error with %q", c.Errors)
	case c.Errors == nil, strings.Contains(err.Error(), "internal error"):
		return err.Error()
	}
	firstLine, _, _ := strings.Cut(err.Error(), "\n")
	_, message, _ := strings.Cut(firstLine, ": ")
	for _, want := range c.Errors {
		if !strings.Contains(message, want) {
			return fmt.Sprintf("the error %q lacks %q", message, want)
		}
	}
	return ""
}

// Package nesttest serves the tests of the planner and of both code generators. It has a shorthand for writing
// nests (Builder), sample nests, descriptions of devices, and a comparison with golden files. It needs no device.
package nesttest

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// The exits of the samples: that of each loop of the script, taken when it is interrupted, and that of a failed guard.
const (
	Interrupted = 1
	GuardFailed = 2
)

// Builder adds shorthands to nest.Builder.
type Builder struct {
	*nest.Builder
	depth int // of loops
}

// NewBuilder starts an empty nest.
func NewBuilder() *Builder { return &Builder{Builder: nest.NewBuilder(ops.NewTable())} }

// Size is an input that is known not to be negative.
func (b *Builder) Size(name string) nest.Reg {
	r := b.Input(ir.I64, name)
	b.Promise(r, 0, 1<<40)
	return r
}

// Array is a buffer that the caller provides and reads afterwards.
func (b *Builder) Array(t ir.Type, name string) int {
	return b.Buffer(nest.Buffer{Type: t, Name: name, Kept: true})
}

// Result is a variable that the caller reads afterwards.
func (b *Builder) Result(t ir.Type, name string) nest.Reg {
	r := b.Variable(t, name)
	b.Nest.Results = append(b.Nest.Results, r)
	return r
}

// For counts from 0 up to the input named by length. Each loop has inputs of its own, because a back end that splits
// the root into chunks overwrites both of its bounds.
func (b *Builder) For(order nest.Order, counter, length string, body func(counter nest.Reg)) *nest.Stmt {
	from := b.Int(0)
	if b.depth == 0 {
		from = b.Size("start")
	}
	b.depth++
	defer func() { b.depth-- }()
	return b.Loop(order, from, b.Size(length), func(loop *nest.Stmt) {
		if loop.OfScript() {
			loop.Exit = Interrupted
		}
		b.Label(loop.Dst, counter)
		body(loop.Dst)
	})
}

// Inputs gives the inputs of a nest their values, by name. Any other is 0.
type Inputs map[string]float64

// Frame sets the inputs and runs the prologue.
func (in Inputs) Frame(n *nest.Nest) nest.Frame {
	f := n.NewFrame()
	for r, register := range n.Registers {
		if register.Role == nest.Input {
			f[r] = ir.NewScalar(register.Type, complex(in[register.Name], 0))
		}
	}
	for _, s := range n.Prologue {
		n.Evaluate(s, f)
	}
	return f
}

// Plan plans a nest with these inputs.
func (in Inputs) Plan(n *nest.Nest, s nest.Situation) *nest.Plan {
	return n.Estimate(in.Frame(n), 0).Plan(s)
}

// LargeGPU is like an H200, with 8 threads on its host.
func LargeGPU() nest.Situation {
	machine := nest.Machine{Kernels: true, GPU: true, Doubles: true, Atomics: true, Units: 132, Lanes: 1024, Threads: 8, Resident: 132}
	return nest.Situation{Machine: machine, Room: 100e9, Growth: 1}
}

// GPUWithoutF64 is like the one in a laptop.
func GPUWithoutF64() nest.Situation {
	machine := nest.Machine{Kernels: true, GPU: true, Units: 16, Lanes: 256, Threads: 8}
	return nest.Situation{Machine: machine, Room: 8e9, Growth: 1}
}

// Host is the host engine on 8 threads.
func Host() nest.Situation {
	return nest.Situation{Machine: nest.Machine{Threads: 8}, Room: 8e9, Growth: 1}
}

// ProcessorDriver is an OpenCL driver for those threads.
func ProcessorDriver() nest.Situation {
	s := Host()
	s.Kernels, s.Doubles, s.Atomics, s.Units, s.Lanes = true, true, true, 8, 1
	return s
}

// Updating reports whether the tests were run with "-args update", to write their golden files.
func Updating() bool { return slices.Contains(flag.Args(), "update") }

// Golden compares text with a file in testdata, and reports the first line that differs.
func Golden(t *testing.T, name, text string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if Updating() {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	lines := func(text string) []string {
		return append(strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "(the end)")
	}
	got, want := lines(text), lines(string(data))
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("%s:%d:\n got %s\nwant %s\nIf that is right, run this test with: -args update", path, i+1, got[i], want[i])
		}
	}
}

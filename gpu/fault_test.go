package gpu_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/scripttest"
	"github.com/clrepl/clrepl/kernels/ir"
)

const faultScript = `a = [1, 2, 3, 4, 5, 6]; b = a * 2; c = a; m = reshape(range(6), 2, 3)
a.scale(3)
sync()
a[1:] += a[:-1]
a.tanh(b, 1, 2, 3)
c = a[2:5]
a[3] = 7
a[[0, 0, 5]] = b[:3]
b[a > 4] = a[a > 4] * 2
m[:, 1] = sum(m, axis=1)
b.sort()
a = cumsum(a) + mean(b) + real(ifft(fft(b)))
m = m @ transpose(m)
c = concat(a, c)
a, b = b + 1, a - 1
a[0], b[0] = sum(b), sum(a)
sync()`

func state(t *testing.T, in *eval.Interpreter) string {
	var text strings.Builder
	for _, name := range []string{"a", "b", "c", "m"} {
		if err := in.Run(t.Context(), "state", "seen = f32("+name+")"); err != nil {
			t.Fatal(err)
		}
		elements, _, err := eval.Get[float32](in, "seen")
		fmt.Fprintln(&text, name, elements, err)
	}
	return text.String()
}

// runLines gives an interpreter that has run the lines with no fault.
func runLines(t *testing.T, dev *graph.Device, lines []string) *eval.Interpreter {
	in, err := eval.New(eval.Options{OpenDevice: dev})
	if err == nil {
		err = in.Run(t.Context(), "script", strings.Join(lines, "\n"))
	}
	if err != nil {
		t.Fatal(err)
	}
	return in
}

// TestEveryFaultLeavesTheVariablesWhole fails each allocation, build, launch and write in turn.
func TestEveryFaultLeavesTheVariablesWhole(t *testing.T) {
	lines := strings.Split(faultScript, "\n")
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		gputest.SkipInSample(t, dev.Info())
		faults, failures := gpu.InjectFaults(dev), 0
		for i := 1; i < len(lines); i++ {
			var states []string
			for _, done := range []int{i, i + 1} {
				in := runLines(t, dev, lines[:done])
				states = append(states, state(t, in))
				in.Close()
			}
			for skipped, struck := 0, true; struck; skipped++ {
				in := runLines(t, dev, lines[:i])
				faults.FailAfter(skipped, ir.ErrDeviceLost)
				err := in.Run(t.Context(), "line", lines[i]+";")
				want := states[1]
				struck = faults.Disarm()
				if struck {
					want, failures = states[0], failures+1
				}
				if struck != errors.Is(err, ir.ErrDeviceLost) {
					t.Errorf("%s: fault %d struck: %v, but the error is %v", lines[i], skipped, struck, err)
				}
				if got := state(t, in); got != want {
					t.Errorf("%s: after fault %d\n%swant\n%s", lines[i], skipped, got, want)
				}
				in.Close()
				if dev.Stats().LiveBuffers != 0 {
					t.Fatalf("%s: fault %d leaked %d buffers", lines[i], skipped, dev.Stats().LiveBuffers)
				}
			}
		}
		if failures < 3*len(lines) {
			t.Errorf("only %d faults struck", failures)
		}
	})
}

func TestALoopGoesOnIfItsCopyIsRefused(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		faults, in := gpu.InjectFaults(dev), runLines(t, dev, []string{"v = f32([0, 0]); sync(); w = v"})
		defer in.Close()
		faults.FailAfter(0, ir.ErrOutOfMemory)
		if err := in.Run(t.Context(), "loop", "for i in range(200) { v += 1 }; assert(v == 200); assert(w == 0)"); err != nil || !faults.Disarm() {
			t.Errorf("got %v", err)
		}
	})
}

func TestRunningOutOfMemoryKeepsTheVariables(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		gpu.SetBudget(dev, 1<<20)
		in := runLines(t, dev, []string{`a = range(1e5, dtype="f32"); b = a + 1; sync()`})
		defer in.Close()
		err := in.Run(t.Context(), "line", "c = concat(a, b)")
		if err == nil || !strings.Contains(err.Error(), "wanted 781 KiB with 781 KiB in use") {
			t.Errorf("got %v", err)
		}
		// Work that needs no new buffer goes on.
		if err := in.Run(t.Context(), "line", "b.scale(2); sync(); last = f32([a[-1], b[-1]])"); err != nil {
			t.Fatal(err)
		}
		if got, _, _ := eval.Get[float32](in, "last"); !slices.Equal(got, []float32{99999, 200000}) {
			t.Errorf("got %v", got)
		}
	})
}

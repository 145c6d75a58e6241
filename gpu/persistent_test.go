package gpu_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/opencl"
	"github.com/clrepl/clrepl/internal/scripttest"
)

// persistent opens a device whose loops run on groups that wait for each other, and counts the kernels that do so.
// The groups are tiny, so that short arrays need several.
func persistent(t *testing.T, options opencl.Options) (dev *graph.Device, kernels *int) {
	gputest.SkipInSample(t, gputest.Chosen(t).Info)
	kernels = new(int)
	options.OnSource = func(source string) {
		if strings.Contains(source, "roll_call") {
			*kernels++
		}
	}
	dev = gputest.OpenCL(t, options)
	if !dev.Info().Doubles {
		t.Skip("loops on numbers need f64")
	}
	return dev, kernels
}

func runLoops(ctx context.Context, t *testing.T, dev *graph.Device, loops string, scripts ...string) (shown string, first error) {
	var output strings.Builder
	in, err := eval.New(eval.Options{OpenDevice: dev, Stdout: &output, Loops: loops, Digits: 17})
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	first = in.Run(ctx, "loop", scripts[0])
	for _, script := range scripts[1:] {
		if err := in.Run(t.Context(), "after", script); err != nil {
			t.Fatal(err)
		}
	}
	return output.String(), first
}

func TestPersistentGroupsAgreeWithTheHost(t *testing.T) {
	const prelude = "n = 11; a = reshape(range(n * n) % 7, n, n); b = a % 3; v = range(n); w = range(40); s = 0\n"
	const show = "print(a[::2], b[::2], v, w, s)"
	host := gputest.OpenHost(t)
	for name, loop := range map[string]string{
		"stencil":    "for t in range(12) { a[1:-1, 1:-1] = (a[2:, 1:-1] + a[:-2, 1:-1] + a[1:-1, 2:] + b[1:-1, :-2]) % 5; b = (b + a) % 4 }",
		"borders":    "for t in range(12) { b = (b + a[::-1]) % 5; a[0, :4] = b[3, 4:8]; a[:4, 0] = a[0, :4] + t; a[5, 5] = b[9, 9]; a[-1, :3] = a[5, 5] }",
		"columns":    "for k in range(1, n) { r = a[:, k - 1] * 2; a[:, k] = (a[:, k] + r) % 9; b[:, k] = a[:, k] - b[:, k - 1] }",
		"totals":     "while s < 3000 { a = (a + transpose(a) + 1) % 7; s += sum(a) + max(w) + sum(v[:6]); w = (w[::-1] + s) % 11 }",
		"products":   "for t in range(9) { v = (a @ v + t) % 7; a[t] = v }",
		"live-outs":  "for t in range(9) { for i in range(40) { w[i] = (w[i] + s) % 13; if w[i] > 6 { last = i } }; s = last + t }",
		"scratch":    "for t in range(9) { for i in range(n) { r = a[i] * t; b[i] = (r + r[::-1] + sum(r)) % 5 }; a = transpose(b) + 1 }",
		"bad index":  "for t in range(50) { w = (w[::-1] + 1) % 9; s += w[t] }",
		"bad inside": "for t in range(50) { for i in range(n) { v[i] = w[i + 5 * t] + sum(a[i]) }; w = w[::-1] + 1 }",
	} {
		want, wantErr := runLoops(t.Context(), t, host, "off", prelude+loop, show)
		// The second asks for more groups than a processor runs at once, and pauses at every step.
		for _, options := range []opencl.Options{{GPUGroup: 4, PersistentGroups: 2}, {GPUGroup: 4, PersistentGroups: 24, Slowdown: 1e6}} {
			t.Run(fmt.Sprint(name, " on ", options.PersistentGroups), func(t *testing.T) {
				dev, kernels := persistent(t, options)
				got, err := runLoops(t.Context(), t, dev, "always", prelude+loop, show)
				if got != want || fmt.Sprint(err) != fmt.Sprint(wantErr) || *kernels == 0 {
					t.Errorf("after %d persistent kernels, got %v\n%swant %v\n%s", *kernels, err, got, wantErr, want)
				}
			})
		}
	}
}

// No device runs this many groups at once, so some miss the roll call.
func TestATotalHasTheSameBitsHoweverManyGroupsTakePart(t *testing.T) {
	const groups, lanes, n = 1 << 14, 4, 200_000 // with one lane, PoCL 3.1's compiler aborts
	terms := make([]float64, n)
	for i := range terms {
		terms[i] = 1 / float64(i+1)
	}
	// strided gives each of some workers the sum of every so-manyth term.
	strided := func(terms []float64, workers int) []float64 {
		sums := make([]float64, workers)
		for i, term := range terms {
			sums[i%workers] += term
		}
		return sums
	}
	ofGroup := func(ofLanes []float64) float64 { return strided(strided(ofLanes, 2), 1)[0] }
	var parts []float64
	for ofLanes := range slices.Chunk(strided(terms, groups*lanes), lanes) {
		parts = append(parts, ofGroup(ofLanes))
	}
	total := ofGroup(strided(parts, lanes))
	dev, _ := persistent(t, opencl.Options{GPUGroup: lanes, PersistentGroups: groups})
	script := fmt.Sprintf("x = 1 / range(1, %d); s = 0; for t in range(2) { s = s * 0 + sum(x) }; print(s == %v)", n+1, total)
	if got, err := runLoops(t.Context(), t, dev, "always", script); got != "true\n" || err != nil {
		t.Errorf("%s gave %s%v", script, got, err)
	}
}

func TestPersistentGroupsHearAnInterruptBetweenSteps(t *testing.T) {
	dev, kernels := persistent(t, opencl.Options{GPUGroup: 4, PersistentGroups: 2})
	const script = "v = zeros(40); n = 0; last = %s; while n < last { v = v[::-1] + 1; n += 1 }"
	if _, err := runLoops(t.Context(), t, dev, "always", fmt.Sprintf(script, "9")); err != nil { // to have it built
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	got, err := runLoops(ctx, t, dev, "always", fmt.Sprintf(script, "1e15"), "print(n > 0 and all(v == n))")
	if !errors.Is(err, context.DeadlineExceeded) || got != "true\n" || *kernels != 1 {
		t.Errorf("after %d persistent kernels, got %s%v", *kernels, got, err)
	}
}

func TestRandomLoopsOnPersistentGroups(t *testing.T) {
	dev, kernels := persistent(t, opencl.Options{GPUGroup: 4, PersistentGroups: 6})
	scripttest.CompareLoops(t, dev, "always", 20, 5, 21)
	if *kernels == 0 {
		t.Error("no loop ran on them")
	}
}

func TestExplainTellsOfPersistentGroups(t *testing.T) {
	dev, _ := persistent(t, opencl.Options{GPUGroup: 4, PersistentGroups: 2})
	var output strings.Builder
	in, err := eval.New(eval.Options{OpenDevice: dev, Stdout: &output, Loops: "always"})
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	if err := in.Run(t.Context(), "arrays", "a = zeros(40, 40); b = zeros(40, 40)"); err != nil {
		t.Fatal(err)
	}
	for loop, want := range map[string]string{
		"for t in range(99) { b[1:] = a[:-1]; a[:] = b + t }":    "2 groups of 4 work-items stay for the whole loop and share out each slice. They wait for each other at 2 places",
		"for k in range(1, 40) { a[:, k] = a[:, k - 1] + b[k] }": "They wait for each other only at its end",
	} {
		output.Reset()
		if err := in.Workspace().Explain(t.Context(), loop, false); err != nil || !strings.Contains(output.String(), want) {
			t.Errorf("%s: got %v, %.300s", loop, err, &output)
		}
	}
}

func TestALoopThatEndsBeforeItsBuildGetsAKernelWhenItComesAgain(t *testing.T) {
	gputest.SkipInSample(t, gputest.Chosen(t).Info)
	const short = "for t in range(40) { for k in range(20) { a[1:] = (a[:-1] + 1) % 7 }; a = a[::-1] * 2 }"
	const long = "for t in range(200000) { a[1:] = (a[:-1] + 2) % 7 }"
	// The interpreter does the first iteration, which turns r into an array.
	const startsLate = "fn horner(x) { r = 0; for i in range(2000) { r = r * x + i }; return r }"
	kernels := 0
	dev := gputest.OpenCL(t, opencl.Options{GPUGroup: 256, OnSource: func(source string) { kernels += strings.Count(source, "#define LANES_IN_GROUP") }})
	if !dev.Info().Doubles {
		t.Skip("loops on numbers need f64")
	}
	in := gputest.Must(eval.New(eval.Options{OpenDevice: dev}))
	defer in.Close()
	for _, step := range []struct {
		script  string
		kernels int
	}{{"a = range(1000)", 0}, {short, 0}, {short, 1}, {short, 1}, {long, 2}, {startsLate, 2}, {"horner(a / 7);", 2}, {"horner(a / 7);", 3}} {
		if err := in.Run(t.Context(), "prompt", step.script); err != nil || kernels != step.kernels {
			t.Fatalf("%s: %d kernels for loops, want %d; error %v", step.script, kernels, step.kernels, err)
		}
	}
}

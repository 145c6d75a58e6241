package eval_test

import (
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/eval/workspace"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/scripttest"
)

func profiled(t *testing.T, options eval.Options, program string) workspace.Profile {
	t.Helper()
	options.Stdout = io.Discard
	in, err := eval.New(options)
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	p, err := in.Workspace().Profile(func() error { return in.Run(t.Context(), "test", program) })
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAProfileCountsALaunchAtTheLineThatWroteItsWork(t *testing.T) {
	scripttest.OnEachEngineInBytecode(t, func(t *testing.T, dev *graph.Device) {
		p := profiled(t, eval.Options{OpenDevice: dev, DType: "f32"}, `fn wave(v) {
			return sin(v) * cos(v)
		}
		x = [1, 2, 3, 4]
		y = wave(x)
		z = y + 1
		print(z)`)
		var got []string
		for _, line := range p.Lines {
			if line.Launches > 0 || line.Bytes > 0 {
				got = append(got, fmt.Sprint(line.Text, ": ", line.Launches, " ", line.Bytes))
			}
		}
		slices.Sort(got)
		want := []string{"print(z): 0 16", "return sin(v) * cos(v): 1 0", "x = [1, 2, 3, 4]: 0 16"}
		if !slices.Equal(got, want) || p.Launches != 1 || p.BytesUp != 16 || p.BytesDown != 16 || p.PeakBytes != 32 {
			t.Errorf("got %q in %+v, want %q", got, p, want)
		}
	})
}

func TestAProfileSaysWhyALoopDidNotWhollyCompile(t *testing.T) {
	p := profiled(t, eval.Options{Device: "host"}, `s = 0
		for i in range(1000) { for j in range(2) { s += i * j } }
		for i in range(3) { s += i }
		for i in range(1000) { s += sin(i); if i % 100 == 0 { print(s) } }
		for i in range(1000) { text = str(i) }
		while s > 1 { s = s / 2 + median([s, 0, 0]) * 0 }`)
	var got []string
	for _, loop := range p.Loops {
		got = append(got, fmt.Sprint(loop.At.Source.Name, ":", loop.At.Line(), " ", loop.Kind, " ", loop.Causes[0].Why))
	}
	want := []string{
		fmt.Sprint("test:5 ", workspace.Refused, " str cannot be compiled"),
		fmt.Sprint("test:4 ", workspace.Partly, " print cannot be compiled"),
		fmt.Sprint("test:3 ", workspace.Unrepaid, " it has too few iterations to repay compiling"),
		fmt.Sprint("test:6 ", workspace.Unrepaid, " it is too short to repay compiling median"),
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAProfileListsTheLinesOfACompiledLoop(t *testing.T) {
	p := profiled(t, eval.Options{Device: "host"}, "fn f(x) =\n sin(x)\ns = 0\nfor i in range(1000) {\n s += f(i)\n}")
	var got []string
	for _, line := range p.Lines {
		got = append(got, line.Text)
	}
	slices.Sort(got)
	if want := []string{"fn f(x) =", "for i in range(1000) {", "s += f(i)", "s = 0"}; !slices.Equal(got, want) || len(p.Loops) > 0 {
		t.Errorf("got %q and %v, want %q and a loop that compiled", got, p.Loops, want)
	}
}

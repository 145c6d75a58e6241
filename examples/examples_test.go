// Package examples holds lessons written in clrepl. Each checks its own answer, so a test only runs it.
package examples

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/scripttest"
)

// smallSizes keep the OpenCL runs short, and show that each example with a size takes -D n=.
func smallSizes() map[string]string {
	return map[string]string{
		"operations": "1000", "option": "1e5", "cycle": "4096", "filter": "12000", "phase": "1e4", "heat": "40",
		"mandelbrot": "100", "logistic": "5000", "conjugate_gradient": "20", "rounding": "1e4", "fusion": "1e4",
		"rays": "30", "sums": "1e4", "birds": "", "enzyme": "", "decay": "30", "tomography": "20", "spiral": "100", "wave": "30",
	}
}

func TestExamples(t *testing.T) {
	folder, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "*.clv"))
	readme, err := os.ReadFile("README.md")
	if err != nil || len(paths) != len(smallSizes()) {
		t.Fatalf("found %d examples and %d sizes: %v", len(paths), len(smallSizes()), err)
	}
	t.Chdir(t.TempDir())
	scripttest.OnEachEngineInBytecode(t, func(t *testing.T, dev *graph.Device) {
		for _, path := range paths {
			name := strings.TrimSuffix(filepath.Base(path), ".clv")
			t.Run(name, func(t *testing.T) {
				if !strings.Contains(string(readme), filepath.Base(path)) {
					t.Error("README.md does not list it")
				}
				run(t, dev, path, smallSizes()[name])
				if name == "enzyme" {
					checkFigure(t, "enzyme.pdf")
				}
				if !gputest.BuildsSlowly(dev.Info()) {
					run(t, dev, path, "")
				}
			})
		}
	})
	left, _ := os.ReadDir(".")
	if slices.ContainsFunc(left, func(file os.DirEntry) bool { return file.Name() != "enzyme.pdf" }) {
		t.Errorf("the examples left %v in the working directory", left)
	}
}

// checkFigure wants a PDF of 17 by 6.5 cm.
func checkFigure(t *testing.T, path string) {
	if pdf, err := os.ReadFile(path); err != nil || !strings.Contains(string(pdf), "/MediaBox [0 0 481.89 184.252]") {
		t.Errorf("%s is not the figure: %v", path, err)
	}
}

// run uses the example's own size if n is empty.
func run(t *testing.T, dev *graph.Device, path, n string) {
	var output, notes strings.Builder
	before := dev.Stats().LiveBuffers
	in, err := eval.New(eval.Options{OpenDevice: dev, Stdout: &output, Stderr: &notes})
	if err != nil {
		t.Fatal(err)
	}
	if n != "" {
		err = in.Define(t.Context(), "n", n)
	}
	if err == nil {
		err = in.RunFile(t.Context(), path)
	}
	in.Close()
	if filepath.Base(path) == "sums.clv" && dev.IsHost() {
		if err == nil || !strings.Contains(err.Error(), "needs an OpenCL device") {
			t.Errorf("on the host it gave %v", err)
		}
	} else if err != nil || scripttest.WithoutProgress(notes.String()) != "" {
		t.Errorf("with n=%q: %v\n%s%s", n, err, &notes, &output)
	}
	if leaked := dev.Stats().LiveBuffers - before; leaked != 0 {
		t.Errorf("%d buffers are still live", leaked)
	}
}

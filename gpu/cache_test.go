package gpu

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/opencl"
	"github.com/clrepl/clrepl/kernels/ops"
)

func TestKernelCacheNeverChangesAnAnswer(t *testing.T) {
	dir := t.TempDir()
	check := func(name, dir string) {
		t.Run(name, func(t *testing.T) {
			d := gputest.OpenCL(t, opencl.Options{CacheDir: dir})
			if got := gputest.Download[float32](gputest.Apply(d, ops.Mul, graph.Of(gputest.Upload(d, []float32{1, 2})), graph.Real(3))); !slices.Equal(got, []float32{3, 6}) {
				t.Errorf("got %v", got)
			}
		})
	}
	gputest.OpenCL(t, opencl.Options{}) // skips here if there is no driver
	check("empty", dir)
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(files) != 1 {
		t.Fatalf("the cache holds %v, want one kernel", files)
	}
	check("filled", dir)
	if err := os.Truncate(files[0], 100); err != nil {
		t.Fatal(err)
	}
	check("truncated", dir)
	if info, err := os.Stat(files[0]); err != nil || info.Size() == 100 {
		t.Errorf("the truncated file was not replaced: %v", err)
	}
	check("unwritable", filepath.Join(files[0], "below a file"))
}

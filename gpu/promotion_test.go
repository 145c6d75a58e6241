package gpu

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/opencl"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// compilerRun is one run of a script, on a device that is treated as a GPU.
type compilerRun struct {
	*testing.T
	dev     *graph.Device
	log     *buildLog
	sources []string
}

func startRun(t *testing.T, cache string) *compilerRun {
	r, table := &compilerRun{T: t}, ops.NewTable()
	options := opencl.Options{GPUGroup: 32, CacheDir: cache, OnSource: func(source string) { r.sources = append(r.sources, source) }}
	engine := gputest.Must(opencl.New(gputest.Chosen(t), table, options))
	r.log = &buildLog{Engine: engine}
	r.dev = gputest.Checked(t, graph.New(struct {
		*buildLog
		ir.Compiler
	}{r.log, engine}, table, 0))
	return r
}

// addOnes runs a different program for each count of additions, from first up to end.
func (r *compilerRun) addOnes(first, end int) {
	for additions := first; additions < end; additions++ {
		x := graph.Of(gputest.Upload(r.dev, []float32{1, 2}))
		for range additions {
			x = graph.Of(gputest.Apply(r.dev, ops.Add, x, graph.Real(1)))
		}
		if got := gputest.Download[float32](x.Array); !slices.Equal(got, []float32{float32(additions + 1), float32(additions + 2)}) {
			r.Errorf("%d additions gave %v", additions, got)
		}
	}
}

// expect counts the sources that have been asked for, and the programs that run as bytecode.
func (r *compilerRun) expect(when string, sources, interpreted int) {
	r.Helper()
	got := len(slices.DeleteFunc(slices.Clone(r.log.kernels), func(k ir.Kernel) bool { return !opencl.Interpreted(k) }))
	if len(r.sources) != sources || got != interpreted {
		r.Fatalf("%s: %d sources and %d programs as bytecode, want %d and %d", when, len(r.sources), got, sources, interpreted)
	}
}

func TestNewProgramsDoNotEachWaitForABuild(t *testing.T) {
	gputest.SkipInSample(t, gputest.Chosen(t).Info)
	cache := t.TempDir()
	t.Run("from an empty cache", func(t *testing.T) {
		r := startRun(t, cache)
		r.addOnes(1, 5)
		r.expect("four programs", 4, 0)
		r.addOnes(20, 30)
		r.addOnes(20, 30)
		r.expect("ten more, twice", 5, 10)

		if err := r.dev.Sync(); err != nil {
			t.Fatal(err)
		}
		r.addOnes(20, 30)
		if len(r.sources) != 7 || strings.Count(r.sources[5], "kernel void") != 8 || strings.Count(r.sources[6], "kernel void") != 2 {
			t.Fatalf("work that is repeated after a sync asked for %d sources, want two that have eight kernels and two", len(r.sources)-5)
		}
		// A slow compiler outlasts the wait.
		for start := time.Now(); slices.ContainsFunc(r.log.kernels, opencl.Interpreted) && time.Since(start) < 5*time.Minute; {
			r.addOnes(20, 30)
		}
		r.addOnes(20, 30)
		r.expect("after the builds", 7, 0)
	})
	t.Run("from what that left", func(t *testing.T) {
		r := startRun(t, cache)
		atStart := len(r.sources)
		r.addOnes(20, 30)
		r.expect("the same programs", atStart+2, 0)
		r.addOnes(5, 10)
		r.expect("five new ones", atStart+2, 5)
	})
}

func TestLeavingBuildsForTheNextRunUnlessInterrupted(t *testing.T) {
	for name, sources := range map[string]int{"interrupted": 1, "finished": 2} {
		var r *compilerRun
		t.Run(name, func(t *testing.T) {
			if name == "finished" {
				gputest.SkipInSample(t, gputest.Chosen(t).Info)
			}
			r = startRun(t, t.TempDir())
			ctx, interrupt := context.WithCancel(context.Background())
			defer interrupt()
			r.dev.SetContext(ctx)
			r.addOnes(1, 2)
			if name == "interrupted" {
				interrupt()
			}
			r.dev.SetContext(context.Background())
		})
		if r != nil && len(r.sources) != sources {
			t.Errorf("a run that was %s asked for %d sources, want %d", name, len(r.sources), sources)
		}
	}
}

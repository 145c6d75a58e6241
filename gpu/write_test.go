package gpu

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// variable keeps an array as the interpreter's variables do, until the test ends.
type variable struct{ *graph.Array }

func keep(t *testing.T, a *graph.Array) *variable {
	v := &variable{a}
	a.Keep()
	a.Device().ReleaseSince(0)
	t.Cleanup(func() { v.Release() })
	return v
}

func (v *variable) assign(a *graph.Array) {
	a.Keep()
	v.Release()
	v.Array = a
	a.Device().ReleaseSince(0)
}

func span(start, count int) graph.Range { return graph.Range{Start: start, Count: count, Step: 1} }

func TestWholeWriteReusesTheBuffer(t *testing.T) {
	gputest.EachEngine(t, func(t *testing.T, d *graph.Device) {
		a := keep(t, gputest.Upload(d, []float32{1, 2, 3}))
		before := d.Stats()
		a.assign(gputest.Apply(d, ops.Scale, graph.Of(a.Array), graph.Real(3)))
		if got := gputest.Download[float32](a.Array); !slices.Equal(got, []float32{3, 6, 9}) {
			t.Errorf("got %v", got)
		}
		if d.Stats().Allocations != before.Allocations || d.Stats().Launches != before.Launches+1 {
			t.Errorf("from %+v to %+v, want one launch and no allocation", before, d.Stats())
		}
	})
}

func TestRangedWriteCostsItsRange(t *testing.T) {
	gputest.EachEngine(t, func(t *testing.T, d *graph.Device) {
		const n = 10000
		a := keep(t, gputest.Upload(d, counting(n)))
		reader := keep(t, gputest.Apply(d, ops.Add, graph.Of(gputest.Must(a.Slice(span(5, 4)))), graph.Real(100)))
		a.Array = gputest.Must(a.Set([]graph.Range{span(4, 4)}, graph.Of(gputest.Must(a.Slice(span(3, 4)))), 0))
		want := counting(n)
		if got := gputest.Download[float32](reader.Array); got[0] != want[5]+100 {
			t.Errorf("a pending reader saw the write: %v", got)
		}
		copy(want[4:8], want[3:7])
		if !slices.Equal(gputest.Download[float32](a.Array), want) {
			t.Error("the overlapping write is wrong")
		}
		if extra := d.Stats().PeakBytes - 4*n; extra > 32 {
			t.Errorf("writing four elements took %d bytes", extra)
		}
	})
}

func TestPendingArraysDoNotPinMemory(t *testing.T) {
	d := gputest.Checked(t, gputest.Must(Open(Options{Device: "host", Memory: 1 << 20})))
	total := keep(t, gputest.Must(Full(d, ir.F32, []int{1 << 15}, graph.Real(0).Number)))
	for range 40 { // each an eighth of the budget
		total.assign(gputest.Apply(d, ops.Add, graph.Of(total.Array), graph.Of(gputest.Upload(d, counting(1<<15)))))
	}
	if got := gputest.Must(total.Element(1)); got != graph.Real(40).Number {
		t.Errorf("got %v, want 40", got.Value)
	}
}

func TestSlowWriteCanBeInterrupted(t *testing.T) {
	d := gputest.OpenHost(t)
	a := keep(t, gputest.Must(d.Copy(gputest.Must(Full(d, ir.F32, []int{1 << 24}, graph.Real(4).Number)))))
	a.assign(gputest.Apply(d, ops.Gamma, graph.Of(a.Array)))
	before := d.Stats().Allocations
	ctx, cancel := context.WithCancel(t.Context())
	d.SetContext(ctx)
	cancel()
	if err := d.Sync(a.Array); !errors.Is(err, ir.ErrInterrupted) || d.Stats().Allocations != before+1 {
		t.Errorf("got %v after %d allocations, want an interrupt of a write to a new buffer", err, d.Stats().Allocations-before)
	}
	d.SetContext(t.Context())
	if got := ir.Elements[float32](gputest.Must(a.Peek(span(0, 1)))); got[0] != 6 {
		t.Errorf("got %v, want 6", got)
	}
}

// Each read of a large table may miss the cache, so a search must not overwrite its positions.
func TestManyGathersCanBeInterrupted(t *testing.T) {
	d := gputest.OpenHost(t)
	table := keep(t, gputest.Must(d.Copy(gputest.Must(Full(d, ir.I64, []int{4}, graph.Real(1).Number)))))
	a := keep(t, gputest.Must(d.Copy(gputest.Must(Full(d, ir.I64, []int{1 << 22}, graph.Real(0).Number)))))
	for range 8 {
		a.assign(gputest.Must(d.Gather(table.Array, a.Array)))
	}
	before := d.Stats().Allocations
	if err := d.Sync(a.Array); err != nil || d.Stats().Allocations != before+1 {
		t.Errorf("got %v after %d allocations, want a write to a new buffer", err, d.Stats().Allocations-before)
	}
}

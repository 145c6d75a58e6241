package graph

import (
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
)

// countingEngine hands out buffers with no memory behind them.
type countingEngine struct {
	ir.Engine
	allocations int
}

func (*countingEngine) Info() ir.Info   { return ir.Info{Memory: 1 << 40, MaxBuffer: 1 << 40} }
func (*countingEngine) Free(*ir.Buffer) {}

func (e *countingEngine) Alloc(size int64) (*ir.Buffer, error) {
	e.allocations++
	return &ir.Buffer{Size: size}, nil
}

func TestThePoolGivesBackASizeOnlyOnce(t *testing.T) {
	engine := &countingEngine{}
	dev := New(engine, nil, 0)
	useEachSize := func() {
		for _, megabytes := range []int64{256, 512, 384} {
			s, err := dev.allocate(megabytes << 20)
			if err != nil {
				t.Fatal(err)
			}
			dev.recycle(s)
		}
	}
	useEachSize()
	if held := dev.pool.held >> 20; held != 384 {
		t.Errorf("after sizes that came once the pool holds %d MiB, want only the last", held)
	}
	for range 10 {
		useEachSize()
	}
	if engine.allocations != 6 {
		t.Errorf("a loop over three sizes allocated %d times, want twice for each", engine.allocations)
	}
}

package gpu

import (
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Faults is an engine that fails one chosen allocation, build, launch or write.
type Faults struct {
	ir.Engine
	dev       *graph.Device
	countdown int
	cause     error
	struck    bool
}

// InjectFaults restarts an unused device on an engine that can fail.
func InjectFaults(d *graph.Device) *Faults {
	f := &Faults{Engine: d.Engine(), dev: d}
	*d = *graph.New(f, d.Table(), 0)
	return f
}

// SetBudget restarts an unused device with a limit on its memory.
func SetBudget(d *graph.Device, bytes int64) { *d = *graph.New(d.Engine(), d.Table(), bytes) }

// FailAfter lets so many calls pass. It empties the caches, so that the engine is asked again.
func (f *Faults) FailAfter(calls int, cause error) {
	f.dev.DropCaches()
	f.countdown, f.cause, f.struck = calls, cause, false
}

// Disarm reports whether the fault struck.
func (f *Faults) Disarm() bool {
	f.cause = nil
	return f.struck
}

func (f *Faults) next() error {
	f.countdown--
	if f.cause == nil || f.countdown != -1 {
		return nil
	}
	f.struck = true
	return f.cause
}

func (f *Faults) Alloc(size int64) (*ir.Buffer, error) {
	if err := f.next(); err != nil {
		return nil, err
	}
	return f.Engine.Alloc(size)
}

func (f *Faults) Write(b *ir.Buffer, offset int64, data []byte) error {
	if err := f.next(); err != nil {
		return err
	}
	return f.Engine.Write(b, offset, data)
}

func (f *Faults) Build(p *ir.Program, stop <-chan struct{}) (ir.Kernel, error) {
	if err := f.next(); err != nil {
		return nil, err
	}
	kernel, err := f.Engine.Build(p, stop)
	return faultyKernel{kernel, f}, err
}

type faultyKernel struct {
	ir.Kernel
	faults *Faults
}

func (k faultyKernel) Run(l *ir.Launch) error {
	if err := k.faults.next(); err != nil {
		return err
	}
	return k.Kernel.Run(l)
}

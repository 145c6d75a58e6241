package gpu

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/kernels"
)

// Stats are a device's running totals.
type Stats struct {
	Launches, Compiles   int64 // fused programs run and built
	BytesUp, BytesDown   int64
	LiveBytes, PeakBytes int64
	LiveBuffers          int64
	allocations          int64 // buffers taken, from the pool or the driver
}

// Device is an engine with the arrays that live on it.
type Device struct {
	engine       ir.Engine
	info         ir.Info
	table        *kernels.Table
	defaultFloat ir.Type
	stop         <-chan struct{}

	pool    pool
	kernels map[string]ir.Kernel
	stats   Stats

	temporaries []*Array
	growth      growth
	census      census
	seed        uint64
	streams     uint64 // random arrays made since the seed was set

	// Scratch space, so that a launch or a call on numbers allocates nothing.
	walk    walk
	fuser   fuser
	numbers [4]ir.Scalar
}

func newDevice(engine ir.Engine, table *kernels.Table, memory int64) *Device {
	d := &Device{
		engine:       engine,
		info:         engine.Info(),
		table:        table,
		defaultFloat: ir.F64,
		kernels:      map[string]ir.Kernel{},
		census:       census{epoch: 1},
		seed:         rand.Uint64(),
	}
	if !d.info.Doubles {
		d.defaultFloat = ir.F32
	}
	d.pool = newPool(d.info.Memory)
	if memory > 0 {
		d.pool.budget = min(memory, d.info.Memory)
	}
	return d
}

// Close frees the device. Release every kept array first.
func (d *Device) Close() {
	d.Sweep(0)
	d.drainPool()
	d.engine.Close()
}

// Info describes the device.
func (d *Device) Info() ir.Info { return d.info }

// Stats gives the running totals.
func (d *Device) Stats() Stats { return d.stats }

// Budget is the most bytes that arrays may take.
func (d *Device) Budget() int64 { return d.pool.budget }

// Table is the elementwise operations that Apply takes.
func (d *Device) Table() *kernels.Table { return d.table }

// DefaultFloat is the type that bools, integers and numbers become when they must be floats.
// It starts as F64, or F32 on a device without doubles.
func (d *Device) DefaultFloat() ir.Type { return d.defaultFloat }

// SetDefaultFloat sets it to F32 or F64.
func (d *Device) SetDefaultFloat(t ir.Type) error {
	if err := d.checkType(t); err != nil {
		return err
	}
	d.defaultFloat = t
	return nil
}

// SetContext makes work end with ir.ErrInterrupted once ctx is done. Every array stays whole.
func (d *Device) SetContext(ctx context.Context) { d.stop = ctx.Done() }

func (d *Device) checkType(t ir.Type) error {
	if t.IsDouble() && !d.info.Doubles {
		return fmt.Errorf("%s has no double precision, so no %s: use f32 or c64, or run with --device host", d.info.Name, t)
	}
	return nil
}

// Mark is a point in the making of temporaries.
type Mark int

// Mark notes the temporaries that exist now.
func (d *Device) Mark() Mark { return Mark(len(d.temporaries)) }

// Sweep drops the temporaries made since the mark.
func (d *Device) Sweep(mark Mark) {
	for n := len(d.temporaries); n > int(mark); n-- {
		a := d.temporaries[n-1]
		d.temporaries[n-1] = nil
		d.temporaries = d.temporaries[:n-1]
		a.unref()
	}
}

// Hold makes an existing array a temporary as well, and returns it.
func (d *Device) Hold(a *Array) *Array {
	a.refs++
	d.temporaries = append(d.temporaries, a)
	return a
}

// sweepExcept drops the temporaries made since the mark, but for one. A composite calls it
// between steps, so that their buffers do not pile up.
func (d *Device) sweepExcept(mark Mark, a *Array) *Array {
	a.refs++
	d.Sweep(mark)
	d.Hold(a)
	a.refs--
	return a
}

package gpu

import (
	"context"
	"io"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Device is an engine with the arrays that live on it.
type Device graph.Device

// Stats are a device's running totals.
type Stats struct {
	Launches, Compiles   int64 // kernels run, and fused programs built
	BytesUp, BytesDown   int64
	LiveBytes, PeakBytes int64
	LiveBuffers          int64
}

func newDevice(engine ir.Engine, table *ops.Table, memory int64) *Device {
	return (*Device)(graph.New(engine, table, memory))
}

// Close frees the device. Release every kept array first.
func (d *Device) Close() { d.graph().Close() }

// Info describes the device.
func (d *Device) Info() ir.Info { return d.graph().Info() }

// Stats gives the running totals.
func (d *Device) Stats() Stats {
	s := d.graph().Stats()
	return Stats{s.Launches, s.Compiles, s.BytesUp, s.BytesDown, s.LiveBytes, s.PeakBytes, s.LiveBuffers}
}

// Budget is the most bytes that arrays may take.
func (d *Device) Budget() int64 { return d.graph().Budget() }

// Table is the elementwise operations that Apply takes.
func (d *Device) Table() *ops.Table { return d.table() }

// DefaultFloat is the type that bools, integers and numbers become when they must be floats.
// It starts as F64, or F32 on a device without doubles.
func (d *Device) DefaultFloat() ir.Type { return d.graph().DefaultFloat() }

// SetDefaultFloat sets it to F32 or F64.
func (d *Device) SetDefaultFloat(t ir.Type) error { return d.graph().SetDefaultFloat(t) }

// SetContext makes work end with an error once ctx is done. Every array stays whole.
func (d *Device) SetContext(ctx context.Context) { d.graph().SetContext(ctx) }

// Mark is a checkpoint: it stands for the temporaries that existed when it was taken.
type Mark int

// Mark takes a checkpoint.
func (d *Device) Mark() Mark { return Mark(d.checkpoint()) }

// Sweep releases the temporaries made since the mark.
func (d *Device) Sweep(mark Mark) { d.releaseSince(graph.Checkpoint(mark)) }

// Hold makes an existing array a temporary as well, and returns it.
func (d *Device) Hold(a *Array) *Array { return (*Array)(d.graph().Hold(a.node())) }

// Upload makes an array from its elements' bytes, which it reads in pieces.
func (d *Device) Upload(t ir.Type, sizes []int, r io.Reader) (*Array, error) {
	return arrayResult(d.graph().Upload(t, sizes, r))
}

// Apply applies a row of the table to as many values as it has parameters. On numbers alone it
// gives a number, computed in double precision.
func (d *Device) Apply(op *ops.Op, values ...Value) (Value, error) {
	return d.apply(op, values...)
}

// Convert changes the element type. To I64 it truncates, saturates, and takes NaN to 0.
// A number is rounded to the type and stays a number.
func (d *Device) Convert(v Value, t ir.Type) (Value, error) {
	return valueResult(d.graph().Convert(v.inGraph(), t))
}

// Sync computes the arrays, stores them on the device and waits. Arrays of one shape share a kernel.
func (d *Device) Sync(arrays ...*Array) error { return d.graph().Sync(nodesOf(arrays)...) }

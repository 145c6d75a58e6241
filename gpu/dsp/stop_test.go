package dsp

import (
	"context"
	"errors"
	"testing"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/linalg"
	"github.com/clrepl/clrepl/kernels/ir"
)

func TestLinearAlgorithmsStayOnTheDeviceAndHearAStop(t *testing.T) {
	gputest.EachEngine(t, func(t *testing.T, d *graph.Device) {
		gputest.SkipInSample(t, d.Info())
		m, _ := gputest.DigitArray(d, ir.C64, 64, 64)
		v := gputest.Must(m.Reshape(64 * 64))
		short := gputest.Must(v.Slice(graph.Range{Count: 5, Step: 1}))
		for name, run := range map[string]func() (*graph.Array, error){
			"fft": func() (*graph.Array, error) { return FFT(v, 0, Forward) }, "transpose": func() (*graph.Array, error) { return gpu.SwapLastAxes(d, m) },
			"convolve": func() (*graph.Array, error) { return Convolve(v, short, 0, 100) },
			"matmul":   func() (*graph.Array, error) { product, err := linalg.MatMul(m, m); return product.Array, err },
		} {
			ctx, cancel := context.WithCancel(t.Context())
			d.SetContext(ctx)
			before := d.Stats()
			gputest.Must(run())
			if d.Stats().BytesDown != before.BytesDown || d.Stats().LiveBuffers != before.LiveBuffers+1 {
				t.Errorf("%s took the totals from %+v to %+v", name, before, d.Stats())
			}
			cancel()
			if _, err := run(); !errors.Is(err, ir.ErrInterrupted) {
				t.Errorf("%s after a stop gave %v", name, err)
			}
		}
	})
}

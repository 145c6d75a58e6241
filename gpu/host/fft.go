package host

import (
	"github.com/clrepl/clrepl/gpu/host/fourier"
	"github.com/clrepl/clrepl/kernels/ir"
)

// FFT implements ir.Linear.
func (e *Engine) FFT(w ir.Workspace, t ir.Transform) error {
	return e.transformer().Transform(w, t, e.parallel)
}

// Transforms implements ir.AxisTransformer.
func (e *Engine) Transforms(length int64) bool { return e.transformer().Takes(length) }

func (e *Engine) transformer() *fourier.Transformer {
	if e.fourier == nil {
		e.fourier = fourier.New(e.target, len(e.workers))
	}
	return e.fourier
}

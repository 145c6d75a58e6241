package graph

import (
	"fmt"

	"github.com/clrepl/clrepl/kernels/ir"
)

// AdoptSeed makes random numbers go on where they stand on another device.
func (dev *Device) AdoptSeed(from *Device) { dev.seed, dev.streams = from.seed, from.streams }

// Seed restarts the random numbers.
func (dev *Device) Seed(seed uint64) { dev.seed, dev.streams = seed, 0 }

// Uniform draws from [0, 1). The numbers are fixed now, however late they are computed.
func (dev *Device) Uniform(t ir.Type, s Shape) (*Array, error) {
	if !t.IsFloat() {
		return nil, fmt.Errorf("random numbers are f32 or f64, not %s", t)
	}
	dev.streams++
	return dev.add(&Array{typ: t, layout: DenseLayout(s), kind: ir.Uniform, scalar: ir.Scalar{dev.seed, dev.streams - 1}}), nil
}

// RandomState gives the seed, and how many random arrays have been drawn since it was set.
func (dev *Device) RandomState() (seed, streams uint64) { return dev.seed, dev.streams }

// SetStreams sets that count, after a compiled loop has drawn some.
func (dev *Device) SetStreams(streams uint64) { dev.streams = streams }

// UniformNumber is the one element of a new random array, worked out on the host, as it is the same on every device.
func (dev *Device) UniformNumber(t ir.Type) float64 {
	dev.streams++
	return dev.firstUniforms.Draw(&dev.frame, t, dev.seed, dev.streams-1)
}

package graph

import (
	"fmt"

	"github.com/clrepl/clrepl/kernels/ir"
)

// AdoptSeed makes random numbers go on where they stand on another device.
func (g *Graph) AdoptSeed(from *Graph) { g.seed, g.streams = from.seed, from.streams }

// Seed restarts the random numbers.
func (g *Graph) Seed(seed uint64) { g.seed, g.streams = seed, 0 }

// Uniform draws from [0, 1). The numbers are fixed now, however late they are computed.
func (g *Graph) Uniform(t ir.Type, sizes []int) (*Node, error) {
	s, err := g.CheckNew(t, sizes)
	if err != nil {
		return nil, err
	}
	if !t.IsFloat() {
		return nil, fmt.Errorf("random numbers are f32 or f64, not %s", t)
	}
	g.streams++
	return g.add(&Node{typ: t, layout: DenseLayout(s), kind: ir.Uniform, scalar: ir.Scalar{g.seed, g.streams - 1}}), nil
}

// RandomState gives the seed, and how many random arrays have been drawn since it was set.
func (g *Graph) RandomState() (seed, streams uint64) { return g.seed, g.streams }

// SetStreams sets that count, after a compiled loop has drawn some.
func (g *Graph) SetStreams(streams uint64) { g.streams = streams }

package gpu

import (
	"math"

	"github.com/clrepl/clrepl/internal/graph"
	"github.com/clrepl/clrepl/internal/ir"
)

// The names in this file were released, so they keep working.

// QuickElement reads a real element straight from host memory, or gives NaN. The index must be in range.
//
// Deprecated: use Element.
func (a *Array) QuickElement(index int) float64 {
	if a.inHostMemory() {
		if n, err := a.Element(index); err == nil {
			return real(n.Value)
		}
	}
	return math.NaN()
}

// QuickSetElement writes an element straight to host memory, and reports whether it could.
//
// Deprecated: use SetElement.
func (a *Array) QuickSetElement(index int, x float64) bool {
	if !a.inHostMemory() || !a.node().Exclusive() {
		return false
	}
	_, err := a.SetElement(index, Real(x).Number, Mark(a.device().checkpoint()))
	return err == nil
}

func (a *Array) inHostMemory() bool {
	return a.Stored() && a.size() > 0 && a.buffer().Host != nil && a.Type() != ir.Bool && !a.Type().IsComplex()
}

// Loop is the state of one run of a loop. The zero value is ready.
//
// Deprecated: it holds nothing.
type Loop struct{}

// EndIteration computes the pending arrays that carry over to a loop's next iteration.
//
// Deprecated: use Sync.
func (d *Device) EndIteration(_ *Loop, carried []*Array) error {
	return d.graph().EndIteration(nodesOf(carried))
}

// Repeat applies an elementwise step to the carried arrays at least once and at most so many times, and says how many.
//
// Deprecated: call the step in a loop.
func (d *Device) Repeat(carried []*Array, most int, step func(starts []*Array) (ends []*Array)) (results []*Array, rounds int, err error) {
	const mostRounds = 32 // their graphs fuse, and stay until the caller releases them
	for results = carried; rounds == 0 || rounds < min(most, mostRounds); rounds++ {
		results = step(results)
	}
	return results, rounds, d.graph().EndIteration(nodesOf(results))
}

// Explain describes the first kernel that work needs, or else the one that would compute its result.
//
// Deprecated: only the interpreter needs it.
func (d *Device) Explain(names map[*Array]string, work func() (*Array, error)) (string, error) {
	nodeNames := map[*graph.Node]string{}
	for a, name := range names {
		nodeNames[a.node()] = name
	}
	return d.graph().Explain(nodeNames, func() (*graph.Node, error) {
		a, err := work()
		return a.node(), err
	})
}

// Traffic runs work, and gives the bytes that its launches read and wrote, or 0 if that is not known.
//
// Deprecated: only the interpreter needs it.
func (d *Device) Traffic(work func()) int64 { return d.graph().Traffic(work) }

// Adopt copies an array from another device, bit for bit.
//
// Deprecated: only the interpreter needs it.
func (d *Device) Adopt(a *Array) (*Array, error) { return arrayResult(d.graph().Adopt(a.node())) }

// AdoptSeed makes random numbers go on where they stand on another device.
//
// Deprecated: only the interpreter needs it.
func (d *Device) AdoptSeed(from *Device) { d.graph().AdoptSeed(from.graph()) }

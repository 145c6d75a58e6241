package gpu

import "github.com/clrepl/clrepl/internal/graph"

// The names in this file were released, so they keep working.

// QuickElement reads a real element straight from host memory, or gives NaN. The index must be in range.
//
// Deprecated: only the interpreter needs it.
func (a *Array) QuickElement(index int) float64 { return a.node().QuickElement(index) }

// QuickSetElement writes an element straight to host memory, and reports whether it could.
//
// Deprecated: only the interpreter needs it.
func (a *Array) QuickSetElement(index int, x float64) bool { return a.node().QuickSetElement(index, x) }

// Loop is the state of one run of a loop. The zero value is ready.
//
// Deprecated: only the interpreter needs it.
type Loop graph.Loop

// EndIteration computes the pending arrays that carry over to a loop's next iteration, or lets several iterations fuse.
//
// Deprecated: only the interpreter needs it.
func (d *Device) EndIteration(loop *Loop, carried []*Array) error {
	return d.graph().EndIteration((*graph.Loop)(loop), nodesOf(carried))
}

// Repeat applies an elementwise step to the carried arrays at least once and at most so many times, and says how many.
//
// Deprecated: only the interpreter needs it.
func (d *Device) Repeat(carried []*Array, most int, step func(starts []*Array) (ends []*Array)) (results []*Array, rounds int, err error) {
	nodes, rounds, err := d.graph().Repeat(nodesOf(carried), most, func(starts []*graph.Node) []*graph.Node {
		return nodesOf(step(arraysOf(starts)))
	})
	return arraysOf(nodes), rounds, err
}

func arraysOf(nodes []*graph.Node) (arrays []*Array) {
	for _, node := range nodes {
		arrays = append(arrays, (*Array)(node))
	}
	return arrays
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

package graph

import "github.com/clrepl/clrepl/internal/ir"

const (
	// steadyIterations is how many iterations must repeat the same operations before they are fused.
	steadyIterations = 2
	// maxFusedIterations is enough to make launches and memory traffic a small part of a loop.
	maxFusedIterations = 32
)

// fingerprint sums up every node made so far, so that the difference of two describes an iteration.
type fingerprint struct {
	pattern            uint64
	nodes, scalarWords int
}

func (g *fingerprint) note(a *Node) {
	const mix = 0x9e3779b97f4a7c15 // spreads small codes, so that different sets of nodes sum differently
	code := uint64(a.kind)<<16 | uint64(a.typ)<<8
	if a.op != nil {
		code |= uint64(a.op.ID)
	}
	code = (code + 1) * mix
	g.pattern += code ^ code>>29
	own := a.ownWeight()
	g.nodes += own.nodes
	g.scalarWords += own.scalarWords
}

// Loop is the state of one run of a loop. The zero value is ready.
type Loop struct {
	before, step fingerprint // at the end of the last iteration, and what that iteration added
	generation   uint64
	repeats      int  // iterations in a row that added the same nodes and launched nothing
	deferred     int  // iterations not computed yet
	irregular    bool // it broke a pattern, so fusing iterations would build many kernels
}

// EndIteration computes the pending arrays that carry over to the loop's next iteration, so that
// each path through the body is one kernel. While the loop repeats the same elementwise work, it
// lets several iterations fuse into one launch. Release the temporaries first.
func (g *Graph) EndIteration(loop *Loop, carried []*Node) error {
	now := g.fingerprint
	step := fingerprint{now.pattern - loop.before.pattern, now.nodes - loop.before.nodes, now.scalarWords - loop.before.scalarWords}
	if step == loop.step && g.generation == loop.generation {
		loop.repeats++
	} else {
		loop.repeats, loop.irregular = 0, loop.irregular || loop.deferred > 0
	}
	loop.step = step
	var err error
	if loop.deferred++; loop.irregular || loop.repeats < steadyIterations || !loop.hasRoom() {
		loop.deferred = 0
		err = g.computeCarried(carried)
	}
	loop.before, loop.generation = g.fingerprint, g.generation
	return err
}

// hasRoom reports whether one more iteration would leave the kernel well within its bounds.
func (l *Loop) hasRoom() bool {
	next := l.deferred + 1
	return next <= maxFusedIterations && next*l.step.nodes <= maxNodes*7/8 && next*l.step.scalarWords <= maxWords*2/3
}

func (g *Graph) computeCarried(carried []*Node) error {
	var few [8]*Node
	pending := few[:0]
	for _, a := range carried {
		// One that does not fit may still be reduced later without ever being stored.
		if a.kind != ir.Load && g.CanStore(a) {
			pending = append(pending, a)
		}
	}
	return g.Compute(pending...)
}

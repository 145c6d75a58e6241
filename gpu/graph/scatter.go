package graph

import "github.com/clrepl/clrepl/kernels/ir"

// scatter writes values at row-major positions of a dense target, and skips negative positions.
// The positions are I64, in range and all different; the values have their shape and the target's
// type. Neither reads the target.
func (g *Graph) scatter(target, positions, values *Node, inPlace bool) error {
	if positions.size() == 0 || target.size() == 0 {
		return nil
	}
	if !g.walk(positions, values).weight().allows(positions.layout.Rank, 1) {
		if err := g.Compute(positions, values); err != nil {
			return err
		}
	}
	f := &g.fuser
	f.begin(positions.layout.Shape, g.walk(positions, values))
	f.program.Sink, f.program.At = ir.Scatter, f.instrOf(positions)
	f.output(values, f.lookup(target.storage.buffer, target.layout.Offset))
	f.collapseAll()
	return g.run(inPlace)
}

// SetAt is a partial write, on the terms of Set, at positions that are as scatter wants them.
func (g *Graph) SetAt(a, positions *Node, value Value, since Checkpoint) (*Node, error) {
	src, err := g.assignable(value, a.typ, positions.layout.Shape)
	if err != nil || positions.size() == 0 {
		return a, err
	}
	defer g.ReleaseSince(since)
	positions.refs++
	g.ReleaseExcept(since, src)
	g.Hold(positions).refs--
	if err := g.prepareWrite(a, positions, src); err != nil {
		return nil, err
	}
	// A source that reads a is computed before a changes. One that is a plain view of a is left to claim.
	for _, source := range []*Node{positions, src} {
		if g.reads(source, a.storage) {
			if err := g.Compute(source); err != nil {
				return nil, err
			}
		}
	}
	exclusive := a.layout.Contiguous()
	if exclusive {
		exclusive, err = g.claim(a, &a.layout, positions)
		if err != nil {
			return nil, err
		}
	}
	if exclusive {
		return a, g.scatter(a, positions, src, true)
	}
	result, err := g.Copy(a)
	if err == nil {
		err = g.scatter(result, positions, src, false)
	}
	return Replace(a, result, err)
}

func (g *Graph) reads(a *Node, s *storage) bool {
	for node := range g.walk(a).nodes {
		if node.storage == s || (node.table != nil && node.table.storage == s) {
			return true
		}
	}
	return false
}

// ScatterInto is scatter for a new array that nothing reads yet.
func (g *Graph) ScatterInto(target, positions, values *Node) error {
	return g.scatter(target, positions, values, false)
}

package graph

// Checkpoint is a height of the stack of temporaries.
type Checkpoint int

// Checkpoint notes the temporaries that exist now.
func (g *Graph) Checkpoint() Checkpoint { return Checkpoint(len(g.temporaries)) }

// ReleaseSince drops the temporaries made since the checkpoint.
func (g *Graph) ReleaseSince(checkpoint Checkpoint) {
	for n := len(g.temporaries); n > int(checkpoint); n-- {
		a := g.temporaries[n-1]
		g.temporaries[n-1] = nil
		g.temporaries = g.temporaries[:n-1]
		if a != nil {
			a.unref()
			continue
		}
		last := len(g.deferred) - 1
		release := g.deferred[last]
		g.deferred[last], g.deferred = nil, g.deferred[:last]
		release()
	}
}

// Defer makes a temporary of something else that holds nodes: release is called when its turn comes.
func (g *Graph) Defer(release func()) {
	g.temporaries, g.deferred = append(g.temporaries, nil), append(g.deferred, release)
}

// Hold makes an existing array a temporary as well, and returns it.
func (g *Graph) Hold(a *Node) *Node {
	a.refs++
	g.temporaries = append(g.temporaries, a)
	return a
}

// ReleaseExcept drops the temporaries made since the checkpoint, but for one. A composite calls it
// between steps, so that their buffers do not pile up.
func (g *Graph) ReleaseExcept(checkpoint Checkpoint, a *Node) *Node {
	a.refs++
	g.ReleaseSince(checkpoint)
	g.Hold(a)
	a.refs--
	return a
}

// Keep makes the array live until a matching Release.
func (a *Node) Keep() {
	a.refs++
	a.names++
}

// Release undoes a Keep.
func (a *Node) Release() {
	a.names--
	a.unref()
}

func (a *Node) unref() {
	a.refs--
	switch {
	case a.refs == 0:
		a.dropSources()
	case a.refs < 0:
		panic("an array was released more often than it was kept")
	}
}

// dropSources lets go of everything that the elements come from. Graphs are bounded, so the
// recursion is too.
func (a *Node) dropSources() {
	for _, arg := range a.operands() {
		arg.unref()
	}
	if a.table != nil {
		a.table.unref()
	}
	for _, held := range a.snapshot.nodes() {
		held.unref()
	}
	a.snapshot = nil
	if a.storage != nil {
		a.graph.detach(a)
	}
	a.args, a.arity, a.table, a.op = [3]*Node{}, 0, nil, nil
}

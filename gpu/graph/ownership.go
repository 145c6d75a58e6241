package graph

// Checkpoint is a height of the stack of temporaries.
type Checkpoint int

// Checkpoint notes the temporaries that exist now.
func (dev *Device) Checkpoint() Checkpoint { return Checkpoint(len(dev.temporaries)) }

// ReleaseSince drops the temporaries made since the checkpoint.
func (dev *Device) ReleaseSince(checkpoint Checkpoint) {
	for n := len(dev.temporaries); n > int(checkpoint); n-- {
		a := dev.temporaries[n-1]
		dev.temporaries[n-1] = nil
		dev.temporaries = dev.temporaries[:n-1]
		if a != nil {
			a.unref()
			continue
		}
		last := len(dev.deferred) - 1
		release := dev.deferred[last]
		dev.deferred[last], dev.deferred = nil, dev.deferred[:last]
		release()
	}
}

// Defer makes a temporary of something else that holds nodes: release is called when its turn comes.
func (dev *Device) Defer(release func()) {
	dev.temporaries, dev.deferred = append(dev.temporaries, nil), append(dev.deferred, release)
}

// Hold makes an existing array a temporary as well, and returns it.
func (dev *Device) Hold(a *Array) *Array {
	a.refs++
	dev.temporaries = append(dev.temporaries, a)
	return a
}

// ReleaseExcept drops the temporaries made since the checkpoint, but for one. A composite calls it
// between steps, so that their buffers do not pile up.
func (dev *Device) ReleaseExcept(checkpoint Checkpoint, a *Array) *Array {
	a.refs++
	dev.ReleaseSince(checkpoint)
	dev.Hold(a)
	a.refs--
	return a
}

// Keep makes the array live until a matching Release.
func (a *Array) Keep() {
	a.refs++
	a.names++
	a.isNamed = a.isNamed || !a.device.composing
}

// Release undoes a Keep.
func (a *Array) Release() {
	a.names--
	a.isNamed = a.isNamed && a.names > 0
	a.unref()
}

func (a *Array) unref() {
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
func (a *Array) dropSources() {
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
		a.device.detach(a)
	}
	a.args, a.arity, a.table, a.op = [3]*Array{}, 0, nil, nil
}

// SetComposing says whether the library's own code is running. What that keeps is not stored just because it is
// evaluated twice, so var(a * b) needs no room, though it reads its argument in two passes.
func (dev *Device) SetComposing(composing bool) { dev.composing = composing }

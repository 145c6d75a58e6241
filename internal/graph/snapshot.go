package graph

import (
	"slices"

	"github.com/clrepl/clrepl/internal/ir"
)

const (
	// snapshotFrom is the bytes from which copying an array costs more than saving a few parts of it.
	snapshotFrom = 1 << 15
	// A snapshot gives up when its saved parts come to one in savedShare of the buffer. Each counts as at least savedPartBytes.
	savedShare, savedPartBytes = 2, 1 << 12
)

// snapshot keeps the old value of an array that will probably not be read again. Writes go on in its buffer,
// and first save what they overwrite.
type snapshot struct {
	layout Layout // of the array
	saved  []savedPart
	bytes  int64
	spare  *Node // room to restore it in, or nil
}

type savedPart struct {
	place Layout
	old   *Node
}

// Snapshot gives a node that stands for the array but does not stop writes to its buffer, or nil if that gains nothing.
// It must not be used, except to keep and release it, until Restore. With reserve set, Restore needs no new memory.
func (a *Node) Snapshot(reserve bool) *Node {
	if a.kind != ir.Load || a.bytes() < snapshotFrom || a.bytes() < a.storage.bytes/sparseRatio || a.graph.Rehearses() {
		return nil
	}
	g, whole := a.graph, ShapeOf(a.storage.bytes/int64(a.typ.Size()))
	s := &snapshot{layout: a.layout}
	if reserve {
		var err error
		if s.spare, err = g.Empty(a.typ, whole); err != nil {
			return nil
		}
		s.spare.refs++
	}
	return g.add(&Node{typ: a.typ, layout: DenseLayout(whole), kind: ir.Load, storage: a.storage, snapshot: s})
}

// nodes lists those that the snapshot holds a reference to.
func (s *snapshot) nodes() (nodes []*Node) {
	if s == nil {
		return nil
	}
	for _, part := range s.saved {
		nodes = append(nodes, part.old)
	}
	if s.spare != nil {
		nodes = append(nodes, s.spare)
	}
	return nodes
}

func (a *Node) costOfSaving(place *Layout) int64 {
	return max(place.Size()*int64(a.typ.Size()), savedPartBytes)
}

// canSave reports whether a is a snapshot that would rather save the place than be copied.
func (a *Node) canSave(place *Layout) bool {
	return a.snapshot != nil && a.snapshot.bytes+a.costOfSaving(place) <= a.bytes()/savedShare
}

func (a *Node) save(place *Layout) error {
	g, s := a.graph, a.snapshot
	defer g.ReleaseSince(g.Checkpoint())
	old, err := g.Copy(g.add(&Node{typ: a.typ, layout: *place, kind: ir.Load, storage: a.storage}))
	if err != nil {
		return err
	}
	old.refs++
	s.saved, s.bytes = append(s.saved, savedPart{*place, old}), s.bytes+a.costOfSaving(place)
	return nil
}

// Restore turns a snapshot into the array that it stands for. If it fails, it can be tried again.
func (a *Node) Restore() error {
	g, s := a.graph, a.snapshot
	if len(s.saved) > 0 && len(a.storage.views) > 1 {
		if err := a.leaveBuffer(); err != nil {
			return err
		}
	}
	for _, part := range slices.Backward(s.saved) {
		if err := g.storeInto(a.storage, &part.place, part.old, true); err != nil {
			return err
		}
	}
	storage := a.storage
	storage.pins++
	a.dropSources()
	storage.pins--
	a.layout = s.layout
	g.attach(a, storage)
	return nil
}

// leaveBuffer moves a snapshot to a buffer of its own.
func (a *Node) leaveBuffer() (err error) {
	g, s := a.graph, a.snapshot
	defer g.ReleaseSince(g.Checkpoint())
	if s.spare == nil {
		if s.spare, err = g.Empty(a.typ, a.layout.Shape); err != nil {
			return err
		}
		s.spare.refs++
	}
	if err := g.storeInto(s.spare.storage, &a.layout, a, false); err != nil {
		return err
	}
	g.detach(a)
	g.attach(a, s.spare.storage)
	s.spare.unref()
	s.spare = nil
	return nil
}

// SharesBufferWith reports whether two arrays are views of one buffer.
func (a *Node) SharesBufferWith(other *Node) bool {
	return a.storage != nil && a.storage == other.storage
}

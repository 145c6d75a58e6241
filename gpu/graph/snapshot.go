package graph

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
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
	spare  *Array // room to restore it in, or nil
}

// savedPart is a place, or some positions in one.
type savedPart struct {
	place     Layout
	positions *Array
	old       *Array
}

// Snapshot gives a node that stands for the array but does not stop writes to its buffer, or nil if that gains nothing.
// It must not be used, except to keep and release it, until Restore. With reserve set, Restore needs no new memory.
func (a *Array) Snapshot(reserve bool) *Array {
	if a.kind != ir.Load || a.bytes() < snapshotFrom || a.bytes() < a.storage.bytes/sparseRatio || a.device.Rehearses() {
		return nil
	}
	dev, whole := a.device, ShapeOf(a.storage.bytes/int64(a.typ.Size()))
	s := &snapshot{layout: a.layout}
	if reserve {
		var err error
		s.spare, err = dev.Empty(a.typ, whole)
		if err != nil {
			return nil
		}
		s.spare.refs++
	}
	return dev.add(&Array{typ: a.typ, layout: DenseLayout(whole), kind: ir.Load, storage: a.storage, snapshot: s})
}

// nodes lists those that the snapshot holds a reference to.
func (s *snapshot) nodes() (nodes []*Array) {
	if s == nil {
		return nil
	}
	for _, part := range s.saved {
		nodes = append(nodes, part.old)
		if part.positions != nil {
			nodes = append(nodes, part.positions)
		}
	}
	if s.spare != nil {
		nodes = append(nodes, s.spare)
	}
	return nodes
}

func (a *Array) costOfSaving(part savedPart) int64 {
	elements := part.place.Size()
	if part.positions != nil {
		elements = 4 * part.positions.size()
	}
	return max(elements*int64(a.typ.Size()), savedPartBytes)
}

// canSave reports whether a is a snapshot that would rather save the part than be copied.
func (a *Array) canSave(part savedPart) bool {
	return a.snapshot != nil && a.snapshot.bytes+a.costOfSaving(part) <= a.bytes()/savedShare
}

// at is a view of a place in a's buffer.
func (a *Array) at(place Layout) *Array {
	return a.device.add(&Array{typ: a.typ, layout: place, kind: ir.Load, storage: a.storage})
}

func (a *Array) save(part savedPart) (err error) {
	dev, s := a.device, a.snapshot
	defer dev.ReleaseSince(dev.Checkpoint())
	part.old = a.at(part.place)
	if part.positions != nil {
		part.positions, err = dev.Copy(part.positions)
		if err != nil {
			return err
		}
		inside, err := dev.Apply(dev.table.Row(ops.Maximum), Of(part.positions), Real(0)) // a scatter skips the negative ones
		if err == nil {
			part.old, err = dev.Gather(part.old, inside.Array)
		}
		if err != nil {
			return err
		}
	}
	part.old, err = dev.Copy(part.old)
	if err != nil {
		return err
	}
	part.old.refs++
	if part.positions != nil {
		part.positions.refs++
	}
	s.saved, s.bytes = append(s.saved, part), s.bytes+a.costOfSaving(part)
	return nil
}

func (a *Array) putBack(part savedPart) error {
	dev := a.device
	if part.positions == nil {
		return dev.storeInto(a.storage, &part.place, part.old, true)
	}
	defer dev.ReleaseSince(dev.Checkpoint())
	return dev.scatter(a.at(part.place), part.positions, part.old, true)
}

// Restore turns a snapshot into the array that it stands for. If it fails, it can be tried again.
func (a *Array) Restore() error {
	dev, s := a.device, a.snapshot
	if len(s.saved) > 0 && len(a.storage.views) > 1 {
		if err := a.leaveBuffer(); err != nil {
			return err
		}
	}
	for _, part := range slices.Backward(s.saved) {
		if err := a.putBack(part); err != nil {
			return err
		}
	}
	storage := a.storage
	storage.pins++
	a.dropSources()
	storage.pins--
	a.layout = s.layout
	dev.attach(a, storage)
	return nil
}

// leaveBuffer moves a snapshot to a buffer of its own.
func (a *Array) leaveBuffer() (err error) {
	dev, s := a.device, a.snapshot
	defer dev.ReleaseSince(dev.Checkpoint())
	if s.spare == nil {
		s.spare, err = dev.Empty(a.typ, a.layout.Shape)
		if err != nil {
			return err
		}
		s.spare.refs++
	}
	if err := dev.storeInto(s.spare.storage, &a.layout, a, false); err != nil {
		return err
	}
	dev.detach(a)
	dev.attach(a, s.spare.storage)
	s.spare.unref()
	s.spare = nil
	return nil
}

// SharesBufferWith reports whether two arrays are views of one buffer.
func (a *Array) SharesBufferWith(other *Array) bool {
	return a.storage != nil && a.storage == other.storage
}

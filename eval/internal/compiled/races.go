package compiled

import (
	"errors"
	"fmt"

	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// checkMarks fails if the iterations of a finished run have raced. It may ask for the run again, with other marks.
func (k *Kernel) checkMarks(e *lower.Entry, how route, r *run) (again bool, err error) {
	if how.style != lower.Marking {
		return false, nil
	}
	dev := k.world.Device()
	defer dev.ReleaseSince(dev.Checkpoint())
	claimedTwice, readChanged, err := r.readMarks()
	k.rewrites = claimedTwice
	switch {
	case err != nil || (!claimedTwice && !readChanged):
		return false, err
	case claimedTwice && r.MayClaimAgain:
		k.NamesOwners = true
		return true, nil
	case !claimedTwice && r.Count != nil && !k.ReadsClaim:
		k.ReadsClaim = true
		return true, nil
	case !readChanged && r.Comparable:
		how.style, how.trial, how.compared = lower.Comparing, true, r
		if same, err := k.writesTheSame(e, how); same || err != nil {
			return false, err
		}
	}
	return false, k.findRace(e)
}

// readMarks reports whether some element was claimed twice, and whether one was both read and changed.
func (r *run) readMarks() (claimedTwice, readChanged bool, err error) {
	dev := r.loop.world.Device()
	count := func(a *graph.Array) float64 {
		marked, failure := dev.Recast(a, ir.Bool, a.Shape())
		var total graph.Value
		if failure == nil {
			total, failure = gpu.Sum(marked, gpu.Reduction{Axis: graph.AllAxes})
		}
		err = errors.Join(err, failure)
		return real(total.Value)
	}
	var claimed float64
	for _, marks := range r.Marks {
		if marks.Claimed != 0 {
			claimed += count(r.Arrays[marks.Claimed])
		}
		if marks.Read != 0 {
			both, err := dev.Apply(dev.Table().Row(ops.And), graph.Of(r.Arrays[marks.Read]), graph.Of(r.Arrays[marks.Changed]))
			if err != nil {
				return false, false, err
			}
			readChanged = readChanged || count(both.Array) > 0
		}
	}
	if r.Count == nil || err != nil {
		return false, readChanged, err
	}
	claims, err := r.total(r.Count)
	return real(claims.Value) != claimed, readChanged, err
}

// writesTheSame reports whether every write to an array with claims has the value that its element has in the end.
func (k *Kernel) writesTheSame(e *lower.Entry, how route) (bool, error) {
	r, exit, err := k.attempt(e, how, 0, 0)
	if err != nil || exit != nest.Finished {
		return false, err
	}
	differing, err := r.total(r.Count)
	return differing.Value == 0, err
}

// findRace runs the iterations in order, and fails at the first that races with an earlier one.
func (k *Kernel) findRace(e *lower.Entry) error {
	dev := k.world.Device()
	for checkpoint := dev.Checkpoint(); ; dev.ReleaseSince(checkpoint) {
		r, exit, err := k.attempt(e, route{style: lower.RaceChecking, inOrder: true, onProcessor: true, trial: true}, 0, 0)
		if errors.Is(err, ir.ErrOutOfMemory) {
			return fmt.Errorf("iterations touch the same elements, and the search for a race between them ran %w; an unchecked parallel for does without it", err)
		}
		if err != nil || exit == nest.Finished {
			return err
		}
		k.learnOrFail(r, &r.Exits[exit])
	}
}

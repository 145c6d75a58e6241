package compiled

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

// This file lets a run that may be abandoned write in place. What it may overwrite is saved first, and put back if need be.

const (
	// backupShare of the script's arrays is the most that a run saves, if doing fewer iterations at a time helps.
	backupShare = 0.4
	// smallBackup bytes are too few to matter.
	smallBackup = 1 << 22
)

// backup is the bytes of a buffer that a run may write.
type backup struct {
	buffer       *ir.Buffer
	offset, size int64
	saved        *ir.Buffer
}

// backups gives those that the run's iterations need, and their bytes in all.
func (r *run) backups() (backups []backup, bytes int64) {
	if len(r.inPlace) == 0 {
		return nil, 0
	}
	written := r.Nest.WrittenRanges(r.Frame)
	for _, i := range r.inPlace {
		a := r.Arrays[i]
		offset, size := a.Layout().Offset, int64(a.Type().Size())
		first, end := max(written[i].First, offset), min(written[i].End, offset+a.Shape().Size())
		if first < end {
			backups, bytes = append(backups, backup{buffer: a.Buffer(), offset: first * size, size: (end - first) * size}), bytes+(end-first)*size
		}
	}
	return backups, bytes
}

// planBackups shortens the run if its iterations write rows of their own, and would otherwise need most of an array twice.
func (r *run) planBackups() []backup {
	backups, bytes := r.backups()
	if r.Nest.TimeLoop != nil || r.hoistsProducts() { // the products would be computed again for each part
		return backups
	}
	for float64(bytes) > max(backupShare*r.situation.Given, smallBackup) {
		first, to := int64(r.first), r.Frame.Int(r.To)
		r.endAt(first + ir.CeilDiv(to-first, 2))
		fewer, less := r.backups()
		if 4*less > 3*bytes {
			r.endAt(to)
			break
		}
		backups, bytes = fewer, less
	}
	return backups
}

func (r *run) endAt(iteration int64) {
	r.Frame.SetInt(r.To, iteration)
	r.Start()
}

// runWithBackups leaves the buffers as they were, if the run is abandoned.
func runWithBackups(engine ir.Engine, w ir.Workspace, backups []backup, run func() (exit int, err error)) (exit int, err error) {
	for i := range backups {
		b := &backups[i]
		b.saved, err = w.Scratch(b.size)
		if err != nil {
			return 0, err
		}
		if err := engine.Copy(b.saved, 0, b.buffer, b.offset, b.size); err != nil {
			return 0, err
		}
	}
	exit, err = run()
	if exit != nest.Abandoned && err == nil {
		return exit, nil
	}
	for _, b := range backups {
		if err := engine.Copy(b.buffer, b.offset, b.saved, 0, b.size); err != nil {
			return 0, err
		}
	}
	return exit, err
}

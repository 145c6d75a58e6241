// Package fourier is the host's FFT.
//
// All arithmetic is in double precision, on tiles. A tile holds one line in each lane of a register: its row k is the real
// parts of element k of those lines, and then the imaginary parts. So no butterfly moves a lane, and all lanes share a twiddle factor.
// A pass reads a panel of a few tiles from memory, transforms them in the cache, and writes them.
//
// Lines that are short and many take one pass. Any other is seen as a matrix, whose columns and then rows are
// the lines of two passes (Bailey's four-step algorithm).
package fourier

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/vector"
)

const (
	// mostLanes keeps tiles small in the interpreter, whose registers are very wide.
	mostLanes = 16
	// mostTableBytes holds the tables of a few of the longest lines, or of hundreds of short ones.
	mostTableBytes = 4 << 20
	// entryBytes is counted for each schedule, plan and line besides its tables.
	entryBytes = 1 << 10
)

// Transformer keeps the routines and tables of the transforms so far. One goroutine uses it at a time.
type Transformer struct {
	target      machine.Target
	vectorBytes int
	lanes       int
	panels      []panel // of each worker
	routines    map[routineKey]*routine

	schedules  map[ir.Transform]*schedule // by the request without its buffers
	plans      map[planKey]*plan
	lines      map[int]*line
	tableBytes int
}

// Parallel runs the tasks from 0 up to count, and tells each which worker it is on.
type Parallel func(count int64, stop <-chan struct{}, task func(worker int, index int64)) error

// New compiles nothing yet.
func New(target machine.Target, workers int) *Transformer {
	return newTransformer(target, target.VectorBytes(), workers)
}

func newTransformer(target machine.Target, vectorBytes, workers int) *Transformer {
	return &Transformer{
		target: target, vectorBytes: vectorBytes, lanes: min(vectorBytes/vector.F64.Size(), mostLanes), panels: make([]panel, workers),
		routines: map[routineKey]*routine{}, schedules: map[ir.Transform]*schedule{}, plans: map[planKey]*plan{}, lines: map[int]*line{},
	}
}

// Takes reports whether Transform takes a length of at least 2, as it does unless that has a prime factor in the thousands.
func (t *Transformer) Takes(length int64) bool {
	p := t.plan(int(length), false)
	return p.wholeCost < never || p.splitCost < never
}

// Transform does all that an ir.AxisTransformer may be asked.
func (t *Transformer) Transform(w ir.Workspace, job ir.Transform, parallel Parallel) error {
	s, memory := t.schedule(job), buffers{source: job.Src.Host, result: job.Dst.Host}
	if s.scratchBytes > 0 {
		lent, err := w.Scratch(int64(s.scratchBytes))
		if err != nil {
			return err
		}
		memory[scratch] = lent.Host
	}
	for i := range s.passes {
		if err := t.run(&s.passes[i], &memory, w.Stop(), parallel); err != nil {
			return err
		}
	}
	if len(s.passes) > 1 && job.Real && !job.Inverse {
		spectrumOf(job).clearOwnMirrorImages(job.Dst.Host, int(job.Length))
	}
	return nil
}

// makeRoom counts the bytes of new tables. If there are too many it forgets all the others, which cost little more to make again than to use.
func (t *Transformer) makeRoom(bytes int) {
	t.tableBytes += bytes + entryBytes
	if t.tableBytes > mostTableBytes {
		clear(t.schedules)
		clear(t.plans)
		clear(t.lines)
		t.tableBytes = bytes + entryBytes
	}
}

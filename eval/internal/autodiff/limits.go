package autodiff

import (
	"github.com/dustin/go-humanize"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/internal/sys/pages"
	"github.com/clrepl/clrepl/kernels/ir"
)

// maxEntries stops an endless loop early, however much memory there is.
const maxEntries = 1 << 23

// These estimate what an entry adds to the peak size of the process, with its garbage and its part of the backward pass.
// They were fitted to loops of a million operations. A tape is not measured as it grows, since that would depend on the collector's timing.
const (
	entryBytes      = 512
	edgeBytes       = 256
	arrayBytes      = 512
	savedArrayBytes = 704
)

func (e entry) bytes() int64 {
	return int64(entryBytes + len(e.edges)*edgeBytes + min(e.spec.Rank(), 1)*arrayBytes)
}

// checkTapeSize fails if the tapes have outgrown their limits. Call it before an operation, so that a failure leaves no variable half written.
func (t *Tracer) checkTapeSize(at fault.Site, tp *tape) {
	const advice = "work on whole arrays, not on single elements"
	if len(tp.entries) >= maxEntries {
		at.Fail("a derivative has to remember each step, and this function takes over %d; %s", maxEntries, advice)
	}
	var bytes int64
	for _, each := range t.tapes {
		bytes += each.bytes
	}
	if t.heap == 0 {
		t.heap = pages.HeapLimit()
	}
	if available := min(t.ctx.Device.Room(), t.heap); bytes > available {
		at.Fail("%w: a derivative has to remember each step, and the %d so far take the %s that are left; %s",
			ir.ErrOutOfMemory, len(tp.entries), humanize.IBytes(uint64(available)), advice)
	}
}

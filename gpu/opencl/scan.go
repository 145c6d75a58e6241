package opencl

import (
	"github.com/clrepl/clrepl/kernels/clgen"
	"github.com/clrepl/clrepl/kernels/ir"
)

// leastScanGroup is as many work-items as a GPU runs in step, so fewer would save nothing.
const leastScanGroup = 32

// Scan implements ir.Ordering.
func (e *Engine) Scan(w ir.Workspace, s ir.Scan) error { return e.scan(w, s, false) }

// scan totals the parts of each line, scans the totals, and scans each part from the total before it.
func (e *Engine) scan(w ir.Workspace, s ir.Scan, ofTotals bool) error {
	p, err := e.buildTiled(w, tiledKey{"scan", s.Type, s.Combiner, ofTotals}, func(group int64) clgen.Tiled {
		return clgen.TiledScan(s.Type, s.Combiner, ofTotals, group)
	})
	if err != nil {
		return err
	}
	// Rows go by tiles, whose reads lie side by side; the runs of columns do that by themselves.
	byTiles, partLength, local := s.Inner == 1 && p.Tile >= p.Run, p.Run, p.Group
	if byTiles && s.Length <= p.Run {
		return p.launch("scan_short", ir.CeilDiv(s.Outer, p.Tile/s.Length), p.Group, p.Tile*scanWork,
			bufferArgument(s.Dst), bufferArgument(s.Src), s.Outer*s.Length, s.Length)
	}
	if byTiles {
		items := p.Tile / p.Group
		local = min(max(ceilPowerOfTwo(ir.CeilDiv(s.Length, items)), leastScanGroup), p.Group)
		partLength = local * items
	}
	parts := ir.CeilDiv(s.Length, partLength)
	allParts, totals, scanned := s.Outer*parts*s.Inner, s.Src, s.Src // a line of one part uses no totals
	pass := func(totalling int64) error {
		args := []int64{bufferArgument(s.Dst), bufferArgument(s.Src), bufferArgument(totals), bufferArgument(scanned), totalling, s.Length, parts}
		if byTiles {
			return p.launch("scan_tiles", allParts, local, partLength*scanWork, args...)
		}
		groupWork := local * min(partLength, s.Length) * scanWork
		return p.launch("scan_runs", ir.CeilDiv(allParts, local), local, groupWork, append(args, s.Inner, allParts)...)
	}

	if parts > 1 {
		totals, err = w.Scratch(allParts * p.TotalSize)
		if err != nil {
			return err
		}
		scanned, err = w.Scratch(allParts * p.TotalSize)
		if err != nil {
			return err
		}
		if err := pass(1); err != nil {
			return err
		}
		upper := s
		upper.Dst, upper.Src, upper.Length = scanned, totals, parts
		if err := e.scan(w, upper, true); err != nil {
			return err
		}
	}
	return pass(0)
}

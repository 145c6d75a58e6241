package clgen

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// orderingItemBytes for each work-item are enough loads in flight to fill a GPU's memory bus.
	orderingItemBytes = 64
	// warpSortBytes for each work-item are the most that NVIDIA's local memory holds. A larger tile writes longer runs.
	warpSortBytes = 96
	// widestScanGroup spends less time at barriers than a wider one.
	widestScanGroup = 128
	// scanRun elements combined one after another keep the rounding error near that of a tree.
	scanRun = 64
	// The longest rows that a sorting network takes. Its work for each element grows with the
	// length, and a lone work-item feels that sooner.
	groupShortRow, serialShortRow = 2048, 128
	// localBins counts take half the local memory that OpenCL promises.
	localBins = 4096
	// radixTeam and radixDigits are TEAM and DIGITS in the source.
	radixTeam, radixDigits = 32, 256
)

// Tiled is the source of a scan, a sort or a histogram, and the sizes that were fixed in it.
type Tiled struct {
	Source     string
	Kernels    []string
	Group      int64 // work-items
	Tile       int64 // elements that a group takes at a time
	Run        int64 // scans: elements that a work-item of scan_runs takes; sorts: the longest row for sort_short
	TotalSize  int64 // scans: bytes in the total of a part
	LocalBytes int64
}

// TiledScan scans elements of type t or, with ofTotals, the totals of their parts.
func TiledScan(t ir.Type, combiner ir.Combiner, ofTotals bool, group int64) Tiled {
	scaled := combiner == ir.Multiplying && t != ir.I64
	ofTotals = ofTotals && scaled // other totals are elements
	elementSize, totalSize := int64(t.Size()), int64(t.Size())
	if scaled {
		totalSize = 2 * max(elementSize, int64(ir.I64.Size()))
	}
	if ofTotals {
		elementSize = totalSize
	}
	group = min(group, widestScanGroup)
	items := orderingItemBytes / elementSize
	tiles := group*items >= scanRun
	definitions := defineType("number", t) + defineType("real", t.Real()) +
		defineSwitch("WHOLE", t == ir.I64) + defineCombiner(combiner) + defineSwitch("COMPLEX", t.IsComplex()) +
		defineSwitch("SCALED", scaled) + defineSwitch("OF_TOTALS", ofTotals) + defineSwitch("TILES", tiles) +
		defineNumber("GROUP", group) + defineNumber("ITEMS", items) + defineNumber("RUN", scanRun)
	tiled := Tiled{
		Source: handWritten(t, definitions, "ordering/scan.cl"), Kernels: []string{"scan_runs"},
		Group: group, Tile: group * items, Run: scanRun, TotalSize: totalSize,
	}
	if tiles {
		tiled.Kernels = append(tiled.Kernels, "scan_tiles", "scan_short")
		tiled.LocalBytes = group * ((items+1)*elementSize + totalSize)
	}
	return tiled
}

// TiledSort sorts elements of type t. On an NVIDIA device it may use the warps' own instructions.
func TiledSort(t ir.Type, nvidia bool, group int64) Tiled {
	size, file, shortRow := int64(t.Size()), "ordering/radix_group.cl", int64(groupShortRow)
	if group < radixTeam {
		group, file, shortRow = 1, "ordering/radix_serial.cl", serialShortRow
	}
	itemBytes := int64(orderingItemBytes)
	if nvidia {
		itemBytes = warpSortBytes
	}
	items := itemBytes / max(size, int64(ir.F32.Size()))
	bits, infinity := "ulong", int64(0)
	switch t {
	case ir.Bool:
		bits = "uchar"
	case ir.F32:
		bits, infinity = "uint", int64(math.Float32bits(float32(math.Inf(1))))
	case ir.F64:
		infinity = int64(math.Float64bits(math.Inf(1)))
	}
	definitions := "typedef " + bits + " bits;\n" + defineNumber("INFINITY_BITS", infinity) + defineSwitch("NVIDIA", nvidia) +
		defineNumber("GROUP", group) + defineNumber("ITEMS", items) + defineNumber("SHORT_ROW", shortRow)
	// The local arrays of move_by_digit, in their order.
	tile, byTeam := group*items, group/radixTeam*radixDigits*4
	radixBytes := tile*size + byTeam + max(byTeam, 2*tile) + 8*radixDigits + 8
	return Tiled{
		Source: handWritten(ir.I64, definitions, "ordering/sort.cl", file), Kernels: []string{"sort_short", "count_digits", "move_by_digit"},
		Group: group, Tile: tile, Run: shortRow, LocalBytes: max(radixBytes, shortRow*(size+2)),
	}
}

// TiledHistogram counts elements of type t.
func TiledHistogram(t ir.Type, group int64) Tiled {
	definitions := defineType("element", t) + defineSwitch("BY_EDGES", t != ir.I64) +
		defineNumber("GROUP", group) + defineNumber("LOCAL_BINS", localBins)
	kernels := []string{"count_in_bins"}
	if t != ir.I64 {
		kernels = append(kernels, "locate")
	}
	return Tiled{
		Source: handWritten(t, definitions, "ordering/histogram.cl"), Kernels: kernels,
		// Eight elements for each local count make adding those to the result a small part of the time.
		Group: group, Tile: 8 * localBins, LocalBytes: 4 * localBins,
	}
}

// TiledCompaction picks elements of any type by a mask.
func TiledCompaction(group int64) Tiled {
	definitions := defineNumber("GROUP", group) + defineNumber("PART", ir.MaskPart)
	return Tiled{
		Source: handWritten(ir.I64, definitions, "ordering/compact.cl"), Kernels: []string{"count_true", "compact"},
		Group: group, Tile: ir.MaskPart, LocalBytes: 4*group + 2*ir.MaskPart,
	}
}

// TiledAccumulation combines elements of type t by bin. TotalSize is the scratch memory for each bin.
func TiledAccumulation(t ir.Type, combiner ir.Combiner, group, localMemory int64) Tiled {
	const mostBins, limbs = 2048, 3 // which fit in the local memory that OpenCL promises
	bins := min(mostBins, localMemory/(4*(1+limbs)))
	definitions := defineType("element", t) + defineSwitch("WHOLE", t == ir.I64) + defineSwitch("SINGLE", t == ir.F32) +
		defineCombiner(combiner) + defineNumber("GROUP", group) + defineNumber("LOCAL_BINS", bins)
	return Tiled{
		Source: handWritten(t, definitions, "ordering/accumulate.cl"), Kernels: []string{"clear", "find_tops", "accumulate", "finish"},
		Group: group, Tile: 16 * bins, TotalSize: 4 * (1 + limbs), LocalBytes: 4 * limbs * bins,
	}
}

func defineCombiner(c ir.Combiner) string {
	return defineSwitch("PRODUCT", c == ir.Multiplying) + defineSwitch("LEAST", c == ir.Least) + defineSwitch("GREATEST", c == ir.Greatest)
}

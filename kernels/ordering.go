package kernels

import (
	"embed"
	"fmt"
	"math"
	"strings"

	"github.com/clrepl/clrepl/internal/ir"
)

//go:embed ordering/*.cl
var orderingFiles embed.FS

const (
	// orderingItemBytes for each work-item are enough loads in flight to fill a GPU's memory bus.
	orderingItemBytes = 64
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

// tiledSource joins files after their definitions.
func tiledSource(t ir.Type, definitions string, files ...string) string {
	var text strings.Builder
	text.WriteString("#pragma OPENCL FP_CONTRACT OFF\n")
	if t.IsDouble() {
		text.WriteString("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n")
	}
	text.WriteString(definitions)
	for _, file := range files {
		data, _ := orderingFiles.ReadFile("ordering/" + file) // embedded, so it cannot fail
		text.Write(data)
	}
	return text.String()
}

func tiledNumber(name string, value int64) string { return fmt.Sprintf("#define %s %d\n", name, value) }

func tiledSwitch(name string, on bool) string {
	if on {
		return tiledNumber(name, 1)
	}
	return tiledNumber(name, 0)
}

// tiledType names a type. Integers are unsigned, so that they wrap.
func tiledType(name string, t ir.Type) string {
	return fmt.Sprintf("typedef %s %s;\n", [...]string{"uchar", "ulong", "float", "double", "float2", "double2"}[t], name)
}

// TiledScan scans elements of type t or, with ofTotals, the totals of their parts.
func TiledScan(t ir.Type, product, ofTotals bool, group int64) Tiled {
	scaled := product && t != ir.I64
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
	definitions := tiledType("number", t) + tiledType("real", t.Real()) +
		tiledSwitch("PRODUCT", product) + tiledSwitch("COMPLEX", t.IsComplex()) +
		tiledSwitch("SCALED", scaled) + tiledSwitch("OF_TOTALS", ofTotals) + tiledSwitch("TILES", tiles) +
		tiledNumber("GROUP", group) + tiledNumber("ITEMS", items) + tiledNumber("RUN", scanRun)
	tiled := Tiled{
		Source: tiledSource(t, definitions, "scan.cl"), Kernels: []string{"scan_runs"},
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
	size, file, shortRow := int64(t.Size()), "radix_group.cl", int64(groupShortRow)
	if group < radixTeam {
		group, file, shortRow = 1, "radix_serial.cl", serialShortRow
	}
	items := orderingItemBytes / max(size, int64(ir.F32.Size()))
	bits, infinity := "ulong", int64(0)
	switch t {
	case ir.Bool:
		bits = "uchar"
	case ir.F32:
		bits, infinity = "uint", int64(math.Float32bits(float32(math.Inf(1))))
	case ir.F64:
		infinity = int64(math.Float64bits(math.Inf(1)))
	}
	definitions := "typedef " + bits + " bits;\n" + tiledNumber("INFINITY_BITS", infinity) + tiledSwitch("NVIDIA", nvidia) +
		tiledNumber("GROUP", group) + tiledNumber("ITEMS", items) + tiledNumber("SHORT_ROW", shortRow)
	// move_by_digit has its tile, two uints for each team and digit, two longs for each digit, and a counter.
	radixBytes := group*items*size + (group/radixTeam*2*4+2*8)*radixDigits + 8
	return Tiled{
		Source: tiledSource(ir.I64, definitions, "sort.cl", file), Kernels: []string{"sort_short", "count_digits", "move_by_digit"},
		Group: group, Tile: group * items, Run: shortRow, LocalBytes: max(radixBytes, shortRow*(size+2)),
	}
}

// TiledHistogram counts elements of type t.
func TiledHistogram(t ir.Type, group int64) Tiled {
	definitions := tiledType("element", t) + tiledSwitch("BY_EDGES", t != ir.I64) +
		tiledNumber("GROUP", group) + tiledNumber("LOCAL_BINS", localBins)
	return Tiled{
		Source: tiledSource(t, definitions, "histogram.cl"), Kernels: []string{"count_in_bins"},
		// Eight elements for each local count make adding those to the result a small part of the time.
		Group: group, Tile: 8 * localBins, LocalBytes: 4 * localBins,
	}
}

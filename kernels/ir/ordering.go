package ir

// Ordering is an engine's scans, sorts and counts. Their buffers are dense, and no size is 0.
type Ordering interface {
	Scan(w Workspace, s Scan) error
	Sort(w Workspace, s Sort) error
	Histogram(w Workspace, h Histogram) error
	Accumulate(w Workspace, a Accumulation) error
	// CountTrue sets counts to how many elements are true in each MaskPart.
	CountTrue(w Workspace, mask *Buffer, size int64, counts []int64) error
	Compact(w Workspace, c Compaction) error
}

// AxisOrdering is an engine that can order along an axis where it lies. For any other, a sort needs the axis last, and
// the place of an extreme is found by reductions.
type AxisOrdering interface {
	// SortsColumns reports whether Sort takes a job with this Inner.
	SortsColumns(s Sort) bool
	FindExtremes(w Workspace, x Extremes) error
}

// Combiner is how a scan or an accumulation joins two elements.
type Combiner uint8

// The combiners. Least and Greatest are not for complex elements, and give NaN if either is.
const (
	Adding Combiner = iota
	Multiplying
	Least
	Greatest
)

// Scan asks for running totals along the middle axis of [Outer][Length][Inner]. The order
// of the operations depends on the sizes and the device alone. A floating-point product keeps its
// exponent apart, so that only a result can overflow, never the product of a block on its own.
type Scan struct {
	Dst, Src             *Buffer // may be the same
	Type                 Type    // not Bool
	Combiner             Combiner
	Outer, Length, Inner int64
}

// Sort asks for each row of [Rows][Length] in stable order, with NaN last and -0 equal to +0.
type Sort struct {
	Dst, Src     *Buffer // differ
	Type         Type    // not complex
	Positions    bool    // Dst gets, as I64, where in its row each element came from
	Rows, Length int64
	// Inner, if above 1, makes the shape [Rows/Inner][Length][Inner], with the order along the middle axis. See AxisOrdering.
	Inner int64
	// Wanted may give the first and last place in a row that will be read. The row's own last place is then NaN if the
	// row has one, and the others may hold anything.
	Wanted *[2]int64
}

// Extremes asks, along the middle axis of [Outer][Length][Inner], for the place of the first NaN, or else of the first
// of the least or the greatest elements.
type Extremes struct {
	Dst, Src             *Buffer  // Dst is I64
	Offset               int64    // of the first element in Src
	Type                 Type     // not complex
	Combiner             Combiner // Least or Greatest
	Outer, Length, Inner int64
}

// Histogram asks to add to Counts, which is I64, how many elements fall in each bin. An element
// outside every bin is not counted.
type Histogram struct {
	Counts, Src *Buffer
	Type        Type // I64 elements are bin numbers; F32 and F64 elements are placed by Edges
	Size, Bins  int64
	// Edges has Bins+1 elements of the type, in order and about evenly spaced. A bin holds its left
	// edge, and the last its right edge too.
	Edges *Buffer
	// Locates asks instead for the bin of each element, or -1, in Counts. It goes with Edges.
	Locates bool
}

// Accumulation asks to combine, for each bin, the elements that have its number. A number outside the
// bins is passed over. The bits of a result depend only on the elements, their order and the device.
// An empty bin has the sum 0, and any least or greatest element.
type Accumulation struct {
	Dst, Src, Numbers *Buffer
	Type              Type     // I64, F32 or F64
	Combiner          Combiner // not Multiplying
	Size, Bins        int64
}

// MaskPart is how many elements of a mask are counted together.
const MaskPart = 4096

// Compaction asks for the elements of Src at which Mask is true, in order, or for their positions if Src is nil.
type Compaction struct {
	Dst, Src, Mask *Buffer
	Type           Type // of Dst
	Size           int64
	// Starts has how many elements are true before each MaskPart, and last how many in all.
	Starts []int64
}

package ir

// Ordering is an engine's scans, sorts and counts. Their buffers are dense, and no size is 0.
type Ordering interface {
	Scan(w Workspace, s Scan) error
	Sort(w Workspace, s Sort) error
	Histogram(w Workspace, h Histogram) error
}

// Scan asks for running sums or products along the middle axis of [Outer][Length][Inner]. The order
// of the operations depends on the sizes and the device alone. A floating-point product keeps its
// exponent apart, so that only a result can overflow, never the product of a block on its own.
type Scan struct {
	Dst, Src             *Buffer // may be the same
	Type                 Type    // not Bool
	Product              bool
	Outer, Length, Inner int64
}

// Sort asks for each row of [Rows][Length] in stable order, with NaN last and -0 equal to +0.
type Sort struct {
	Dst, Src     *Buffer // differ
	Type         Type    // not complex
	Positions    bool    // Dst gets, as I64, where in its row each element came from
	Rows, Length int64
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
}

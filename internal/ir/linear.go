package ir

// Linear is an engine's linear algorithms. Buffers hold dense elements from their start, no size is
// 0, and dst is none of the sources.
type Linear interface {
	// Transpose turns [batch][rows][columns] into [batch][columns][rows].
	Transpose(w Workspace, t Type, dst, src *Buffer, batch, rows, columns int64) error
}

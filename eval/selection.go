package eval

import "github.com/clrepl/clrepl/gpu"

// readSelection reads a[subscripts], where a subscript is a mask or an array of indices.
func (in *Interpreter) readSelection(at site, a *gpu.Array, subscripts []value) value {
	at.fail("indexing by an array is not supported")
	return value{}
}

// writeSelection writes x over a[subscripts], on the terms of gpu.Array.Set.
func (in *Interpreter) writeSelection(at site, a *gpu.Array, subscripts []value, x value, since gpu.Mark) *gpu.Array {
	at.fail("indexing by an array is not supported")
	return nil
}

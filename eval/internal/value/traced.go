package value

import "unsafe"

// Traced is a number or array with its place on a tape of package autodiff. Code that knows nothing of tapes
// refuses it as it would any wrong kind, so a derivative cannot be lost on the way.
type Traced struct {
	Inner Value // traced again if derivatives are nested
	Level int   // which tape, counted from 1 for the outermost
	Entry int
}

// OfTraced makes the value. A reference to it is one to the array inside.
func OfTraced(t Traced) Value { return Value{Kind: TracedKind, ref: unsafe.Pointer(&t)} }

// Traced gives the contents.
func (x Value) Traced() *Traced { return (*Traced)(x.pointer(TracedKind)) }

// Primal gives what a traced value stands for, and any other as it is.
func (x Value) Primal() Value {
	for x.Kind == TracedKind {
		x = x.Traced().Inner
	}
	return x
}

// Plain is Primal, settled, and also for the values inside.
func (x Value) Plain() Value {
	if x.Kind != TracedKind && x.HoldsTraced() {
		return x.MapParts(func(_ string, part Value) Value { return part.Plain() })
	}
	return x.Primal().Settled()
}

// HoldsTraced reports whether the value is traced or has one inside that is.
func (x Value) HoldsTraced() bool {
	switch x.Kind {
	case ListKind, TableKind, SparseKind:
		return x.container().traced > 0
	case TupleKind:
		for _, part := range x.Tuple() {
			if part.HoldsTraced() {
				return true
			}
		}
	}
	return x.Kind == TracedKind
}

// Origin is the serial number of the tape from whose values a string was made. It is 0 for other strings, and other kinds.
func (x Value) Origin() int {
	if x.Kind != StringKind {
		return 0
	}
	return int(x.Im)
}

// WithOrigin gives the string with that Origin.
func (x Value) WithOrigin(serial int) Value {
	x.Im = float64(serial)
	return x
}

package value

import "github.com/clrepl/clrepl/gpu"

// EachArray visits the arrays that a value consists of.
func (x Value) EachArray(visit func(*gpu.Array)) {
	if x.Kind == ArrayKind {
		visit(x.Array())
	}
	for _, part := range x.parts() {
		part.EachArray(visit)
	}
}

// Keep takes a reference to each array in the value.
func (x Value) Keep() {
	if x.Kind >= ArrayKind {
		x.EachArray((*gpu.Array).Keep)
	}
}

// Release undoes a Keep.
func (x Value) Release() {
	if x.Kind >= ArrayKind {
		x.EachArray((*gpu.Array).Release)
	}
}

// Store puts x in a variable, which owns a reference to what it holds.
func Store(cell *Value, x Value) {
	if x.Kind >= ArrayKind || cell.Kind >= ArrayKind {
		x.Keep()
		cell.Release()
	}
	*cell = x
}

// Hold makes x last, unchanged, to the end of the statement, whatever happens to the variable it came from.
func Hold(dev *gpu.Device, x Value) Value {
	if x.Kind >= ArrayKind {
		x.EachArray(func(a *gpu.Array) { dev.Hold(a) })
	}
	return x
}

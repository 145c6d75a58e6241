package value

import (
	"unsafe"

	"github.com/clrepl/clrepl/eval/internal/fault"
)

// Picture is a call of a built-in that draws, kept with its arguments. Only when it is drawn is it known how much
// detail the target can show, and which other pictures share its axes.
type Picture struct {
	Name     string // of the built-in, or Overlay
	At       fault.Site
	Keywords []string
	container
}

// Overlay names a picture that is its values, one over another.
const Overlay = "+"

// With gives a picture like p that has these arguments.
func (p *Picture) With(args []Value) Value {
	made := &Picture{Name: p.Name, At: p.At, Keywords: p.Keywords}
	for _, x := range args {
		made.add(x)
	}
	return Value{Kind: PictureKind, ref: unsafe.Pointer(made)}
}

// Picture gives the contents.
func (x Value) Picture() *Picture { return (*Picture)(x.pointer(PictureKind)) }

package ops

import (
	"github.com/clrepl/clrepl/kernels/maths"
	"github.com/clrepl/clrepl/kernels/vector"
)

type (
	value   = vector.Value
	element = vector.Element
)

// The constructors of forms take the OpenCL C first, then the processor's function.

// plain1 and plain2 are forms on values that have one part: bools, integers or reals.

func plain1(cl string, f func(value) value) form {
	return form{cl: cl, write: func(x, _, _ element) element { return element{Re: f(x.Re)} }}
}

func plain2(cl string, f func(x, y value) value) form {
	return form{cl: cl, write: func(x, y, _ element) element { return element{Re: f(x.Re, y.Re)} }}
}

// whole1 and whole2 are forms on whole elements.

func whole1(cl string, f func(element) element) form {
	return form{cl: cl, write: func(x, _, _ element) element { return f(x) }}
}

func whole2(cl string, f func(x, y element) element) form {
	return form{cl: cl, write: func(x, y, _ element) element { return f(x, y) }}
}

// eachPart applies a real function to the parts.
func eachPart(cl string, f func(value) value) form {
	return whole1(cl, func(x element) element { return x.Map(f) })
}

// measure gives a real number or a bool.
func measure(cl string, f func(element) value) form {
	return whole1(cl, func(x element) element { return element{Re: f(x)} })
}

// complex1 and complex2 compute in double precision, and are lanewise.

func complex1(cl string, f func(element) element) form {
	return lanewise(whole1(cl, func(x element) element { return maths.Narrowed(x, f(maths.Widened(x))) }))
}

func complex2(cl string, f func(x, y element) element) form {
	return lanewise(whole2(cl, func(x, y element) element { return maths.Narrowed(x, f(maths.Widened(x), maths.Widened(y))) }))
}

func lanewise(f form) form {
	f.lanewise = true
	return f
}

func unchanged() form { return whole1("x", func(x element) element { return x }) }

// second is the form that gives its second operand.
func second() form { return whole2("y", func(_, y element) element { return y }) }

// swapped exchanges the operands of a comparison.
func swapped(f func(x, y value) value) func(x, y value) value {
	return func(x, y value) value { return f(y, x) }
}

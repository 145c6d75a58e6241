package ops

// Code names a row in Go, so that a misspelt operation does not compile. Only the rows that Go code
// refers to need one.
type Code uint8

// The codes. None is that of every other row.
const (
	None Code = iota
	Abs
	Abs2
	Add
	AddProduct
	AddScaled
	And
	BitAnd
	BitNot
	BitOr
	BitXor
	Cbrt
	Ceil
	Clamp
	Complex
	Conj
	Copysign
	Cos
	Div
	Equal
	Exp
	Exp2
	Expj
	Floor
	FloorDiv
	Frac
	Gamma
	Greater
	GreaterEqual
	Imag
	IntPower
	Inv
	IsFinite
	IsNaN
	Less
	LessEqual
	Log
	Log10
	Log2
	Maximum
	Minimum
	Mod
	Mul
	Neg
	Normalize
	Not
	NotEqual
	Or
	Pow
	Real
	Recip
	Rem
	Round
	Scale
	ShiftLeft
	ShiftRight
	Sign
	Sin
	Sqr
	Sqrt
	Sub
	Tan
	Tanh
	Trunc
	Where
	codeCount
)

// Package ir is the vocabulary that the lazy graph and the engines share: element types (Type),
// the fused program (Program) with its arguments (Launch), and the engine interface (Engine), with the
// arguments of its hand-written algorithms. It imports nothing else of the project.
package ir

import (
	"math"
	"unsafe"
)

// Type is an element type. A Bool is one byte holding 0 or 1; a complex element is its real part, then its imaginary part.
type Type uint8

// The element types, in order of promotion.
const (
	Bool Type = iota
	I64
	F32
	F64
	C64
	C128
	TypeCount = iota
)

func (t Type) String() string {
	return [...]string{"bool", "i64", "f32", "f64", "c64", "c128"}[t]
}

// ParseType is the inverse of String.
func ParseType(name string) (Type, bool) {
	for t := range Type(TypeCount) {
		if t.String() == name {
			return t, true
		}
	}
	return 0, false
}

// Size is the number of bytes in one element.
func (t Type) Size() int {
	switch t {
	case Bool:
		return 1
	case F32:
		return 4
	case C128:
		return 16
	}
	return 8
}

// IsFloat reports whether t is a real floating-point type.
func (t Type) IsFloat() bool { return t == F32 || t == F64 }

// IsComplex reports whether t is a complex type.
func (t Type) IsComplex() bool { return t == C64 || t == C128 }

// IsDouble reports whether t needs double precision.
func (t Type) IsDouble() bool { return t == F64 || t == C128 }

// Real is the type of the parts of a complex type, and t itself otherwise.
func (t Type) Real() Type {
	if t.IsComplex() {
		return t - (C64 - F32)
	}
	return t
}

// Complex is the complex type of a float type's precision, and t itself otherwise.
func (t Type) Complex() Type {
	if t.IsFloat() {
		return t + (C64 - F32)
	}
	return t
}

// Promote gives the higher kind and the higher float precision of two types.
func Promote(a, b Type) Type {
	if t := max(a, b); t != C64 || min(a, b) != F64 {
		return t
	}
	return C128
}

// Element is the Go form of each Type; uint8 stands for Bool.
type Element interface {
	uint8 | int64 | float32 | float64 | complex64 | complex128
}

// Elements views bytes as elements, without a copy.
func Elements[T Element](data []byte) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(element)))
}

// Bytes views elements as bytes, without a copy.
func Bytes[T Element](elements []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(elements))), len(elements)*int(unsafe.Sizeof(element)))
}

// Scalar is one element as it lies in memory, padded with zeros.
type Scalar [2]uint64

// NewScalar rounds z to type t. A real type takes the real part, and I64 follows Truncate.
func NewScalar(t Type, z complex128) Scalar {
	switch t {
	case Bool:
		if z != 0 {
			return Scalar{1}
		}
		return Scalar{}
	case I64:
		return Scalar{uint64(Truncate(real(z)))}
	case F32:
		return Scalar{uint64(math.Float32bits(float32(real(z))))}
	case F64:
		return Scalar{math.Float64bits(real(z))}
	case C64:
		return Scalar{uint64(math.Float32bits(float32(real(z)))) | uint64(math.Float32bits(float32(imag(z))))<<32}
	}
	return Scalar{math.Float64bits(real(z)), math.Float64bits(imag(z))}
}

// Value is the element as a complex128. An I64 beyond 2^53 is rounded.
func (s Scalar) Value(t Type) complex128 {
	switch t {
	case Bool, I64:
		return complex(float64(int64(s[0])), 0)
	case F32, C64:
		return complex128(complex(math.Float32frombits(uint32(s[0])), math.Float32frombits(uint32(s[0]>>32))))
	}
	return complex(math.Float64frombits(s[0]), math.Float64frombits(s[1]))
}

// Bytes is the memory of the element, which has type t.
func (s *Scalar) Bytes(t Type) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(s)), t.Size())
}

// Truncate converts as OpenCL's convert_long_sat does: toward zero, saturating, and NaN to 0.
func Truncate(x float64) int64 {
	switch {
	case x >= 1<<63:
		return math.MaxInt64
	case x <= -1<<63:
		return math.MinInt64
	case math.IsNaN(x):
		return 0
	}
	return int64(x)
}

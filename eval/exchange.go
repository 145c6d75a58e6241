package eval

import (
	"bytes"
	"context"
	"unsafe"

	"github.com/clrepl/clrepl/internal/ir"
)

// Element is the Go form of each element type: bool, i64, f32, f64, c64 and c128.
type Element interface {
	bool | int64 | float32 | float64 | complex64 | complex128
}

func elementType[T Element]() ir.Type {
	switch any(*new(T)).(type) {
	case bool:
		return ir.Bool
	case int64:
		return ir.I64
	case float32:
		return ir.F32
	case float64:
		return ir.F64
	case complex64:
		return ir.C64
	}
	return ir.C128
}

func bytesOf[T Element](data []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*elementType[T]().Size())
}

// Set copies a slice to the device, as the variable name. It is a vector unless a shape is given,
// which the data then fills in row-major order.
func Set[T Element](in *Interpreter, name string, data []T, shape ...int) error {
	return in.guard(context.Background(), func() {
		var nowhere site
		x := upload(in, nowhere, data)
		if len(shape) > 0 {
			a, err := x.array().Reshape(shape...)
			nowhere.check(err)
			x = arrayValue(a)
		}
		store(in.global(name), x)
	})
}

// Get copies a variable from the device, in row-major order. T must be its element type.
// A number comes as one bool, float64 or complex128, with no shape.
func Get[T Element](in *Interpreter, name string) (data []T, shape []int, err error) {
	err = in.guard(context.Background(), func() {
		var nowhere site
		x, t := in.read(nowhere, &variable{name: name, global: in.global(name)}, nil), elementType[T]()
		if !x.isNumeric() || typeOf(x) != t {
			nowhere.fail("%s is %s, which does not hold %s", name, x.describe(), t)
		}
		if x.isScalar() {
			element := ir.NewScalar(t, complex(x.re, x.im))
			data = make([]T, 1)
			copy(bytesOf(data), element.Bytes(t))
			return
		}
		nowhere.check(in.dev.Sync(x.array())) // fails cleanly if it cannot fit, as make would not
		data, shape = make([]T, x.array().Size()), x.array().Shape()
		nowhere.check(x.array().Download(bytes.NewBuffer(bytesOf(data)[:0])))
	})
	if err != nil {
		return nil, nil, err
	}
	return data, shape, nil
}

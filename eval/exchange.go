package eval

import (
	"bytes"
	"context"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Element is the Go form of each element type: bool, i64, f32, f64, c64 and c128.
type Element interface {
	bool | int64 | float32 | float64 | complex64 | complex128
}

// Set copies a slice to the device, as the variable name. It is a vector unless a shape is given,
// which the data then fills in row-major order.
func Set[T Element](in *Interpreter, name string, data []T, shape ...int) error {
	return in.guard(context.Background(), func() {
		var nowhere fault.Site
		x := value.Upload(in.context.Device, nowhere, data)
		if len(shape) > 0 {
			a, err := x.Array().Reshape(shape...)
			nowhere.Check(err)
			x = value.OfArray(a)
		}
		value.Store(in.vars.Cell(name), x)
	})
}

// Get copies a variable from the device, in row-major order. T must be its element type.
// A number comes as one bool, float64 or complex128, with no shape.
func Get[T Element](in *Interpreter, name string) (data []T, shape []int, err error) {
	err = in.guard(context.Background(), func() {
		var nowhere fault.Site
		x, t := in.read(nowhere, &variable{name: name, global: in.vars.Cell(name)}, nil), value.ElementType[T]()
		if !x.IsNumeric() || value.TypeOf(x) != t {
			nowhere.Fail("%s is %s, which does not hold %s", name, x.Describe(), t)
		}
		if x.IsScalar() {
			element := ir.NewScalar(t, complex(x.Re, x.Im))
			data = make([]T, 1)
			copy(value.BytesOf(data), element.Bytes(t))
			return
		}
		nowhere.Check(in.context.Device.Sync(x.Array())) // fails cleanly if it cannot fit, as make would not
		data, shape = make([]T, x.Array().Size()), x.Array().Sizes()
		nowhere.Check(x.Array().Download(bytes.NewBuffer(value.BytesOf(data)[:0])))
	})
	if err != nil {
		return nil, nil, err
	}
	return data, shape, nil
}

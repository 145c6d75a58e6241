package primitive

import (
	"github.com/clrepl/clrepl/eval/internal/autodiff"
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/lower/intrinsic"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
)

func conversions() []Definition {
	help := [ir.TypeCount]string{
		ir.Bool: "true where x is not zero",
		ir.I64:  "x as 64-bit integers, without its fraction",
		ir.F32:  "x in single precision",
		ir.F64:  "x in double precision",
		ir.C64:  "x as complex values in single precision",
		ir.C128: "x as complex values in double precision",
	}
	// Unlike i64(x), it does not look at the values of an array, so those that do not fit saturate.
	all := []Definition{define(builtin.Builtin{Name: "_convert", Params: "x, dtype"}, forms[Spec]{
		shape: func(c *builtin.Call) Spec { return converted(c, c.Dtype(ir.F64)) },
		array: func(c *builtin.Call, s Spec) value.Value { return c.Convert(c.Arg("x"), s.Type) },
		loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
			x, t := args.Get("x"), c.Dtype(args.Get("dtype"), ir.F64)
			if x.Array != nil && t == ir.I64 && x.Array.Type.IsFloat() {
				return ofArray(c.Arrays.Converted(x.Array, t))
			}
			return c.Operators.Conversion(x, t)
		},
		derivative: func(c *autodiff.Call) {
			if t, _ := ir.ParseType(c.Plain("dtype").Text()); t > ir.I64 {
				sameElements(c)
			} else {
				c.Traced("x") // a whole number, though it is held as a float
			}
		},
	})}
	for t := range ir.Type(ir.TypeCount) {
		all = append(all, define(builtin.Builtin{
			Name: t.String(), Params: "x", Group: "Types", Method: builtin.InPlace, Converts: true, OnNumbers: true, IsFlat: t <= ir.I64,
			Help: help[t], Example: t.String() + "([0, 2.5])",
		}, forms[Spec]{
			shape: func(c *builtin.Call) Spec { return converted(c, t) },
			array: func(c *builtin.Call, _ Spec) value.Value {
				if t == ir.I64 {
					value.CheckFitsI64(c.Ctx.Device, c.At.Site, c.Arg("x"))
				}
				return c.Convert(c.Arg("x"), t)
			},
			loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				return c.Operators.Conversion(args.Get("x"), t)
			},
			derivative: sameElements,
		}))
	}
	return all
}

func converted(c *builtin.Call, t ir.Type) Spec {
	if x := c.Numeric("x"); x.Kind == value.ArrayKind {
		return Spec{Type: t, Shape: x.Array().Shape()}
	}
	return Spec{Type: t}
}

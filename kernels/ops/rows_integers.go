package ops

import (
	"github.com/clrepl/clrepl/kernels/maths"
)

func integerRows() []Op {
	xy, shifted := names("x y"), names("x count")
	return []Op{{
		Name: "bit_and", code: BitAnd, Params: xy, Help: "the bits that are set in both x and y", Example: "bit_and([12, 5], 0b110)",
		boolean: plain2("x & y", value.And),
		integer: plain2("x & y", value.And),
	}, {
		Name: "bit_or", code: BitOr, Params: xy, Help: "the bits that are set in x or y", Example: "bit_or([12, 5], 0b110)",
		boolean: plain2("x | y", value.Or),
		integer: plain2("x | y", value.Or),
	}, {
		Name: "bit_xor", code: BitXor, Params: xy, Help: "the bits that are set in just one of x and y", Example: "bit_xor([12, 5], 0xF)",
		boolean: plain2("x ^ y", value.Xor),
		integer: plain2("x ^ y", value.Xor),
	}, {
		Name: "bit_not", code: BitNot, Help: "every bit turned over: -x - 1", Example: "bit_not([0, 5])",
		boolean: plain1("~x", value.Not),
		integer: plain1("~x", value.Not),
	}, {
		Name: "shift_left", code: ShiftLeft, Params: shifted, Help: "x times 2 to the power count", Example: "shift_left([1, 3], 4)",
		integer: plain2("as_longv(as_ulongv(x) << as_ulongv(y)) & (as_ulongv(y) < 64UL)", maths.ShiftLeft),
	}, {
		Name: "shift_right", code: ShiftRight, Params: shifted, Help: "x over 2 to the power count, rounded down", Example: "shift_right([16, -3], 1)",
		integer: plain2("x >> as_longv(min(as_ulongv(y), (ulongv)(63)))", maths.ShiftRight),
	}, {
		Name: "idiv", code: FloorDiv, Params: xy, Help: "x / y rounded down, exactly", Example: "idiv([7, -7], 2)",
		integer: plain2("integer_floor_div(x, y)", maths.FloorDiv),
	}, {
		Name: "int_power", code: IntPower, Params: xy, Help: "x to the power y, exactly; y is 0 or more", Example: "int_power([3, 7], 20)",
		integer: lanewise(plain2("integer_power(x, y)", maths.IntPower)),
	}}
}

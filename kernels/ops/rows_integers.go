package ops

import (
	"github.com/clrepl/clrepl/kernels/maths"
	"github.com/clrepl/clrepl/kernels/simd"
)

func integerRows() []Op {
	xy, shifted := names("x y"), names("x count")
	return []Op{{
		Name: "bit_and", code: BitAnd, Params: xy, Help: "the bits that are set in both x and y", Example: "bit_and([12, 5], 0b110)",
		boolean: exact2("x & y", simd.And),
		integer: exact2("x & y", maths.AndInts),
	}, {
		Name: "bit_or", code: BitOr, Params: xy, Help: "the bits that are set in x or y", Example: "bit_or([12, 5], 0b110)",
		boolean: exact2("x | y", simd.Or),
		integer: exact2("x | y", maths.OrInts),
	}, {
		Name: "bit_xor", code: BitXor, Params: xy, Help: "the bits that are set in just one of x and y", Example: "bit_xor([12, 5], 0xF)",
		boolean: exact2("x ^ y", maths.Xor[uint8]),
		integer: exact2("x ^ y", maths.Xor[int64]),
	}, {
		Name: "bit_not", code: BitNot, Help: "every bit turned over: -x - 1", Example: "bit_not([0, 5])",
		boolean: exact1("~x", simd.Not),
		integer: exact1("~x", maths.NotInts),
	}, {
		Name: "shift_left", code: ShiftLeft, Params: shifted, Help: "x times 2 to the power count", Example: "shift_left([1, 3], 4)",
		integer: exact2("as_longv(as_ulongv(x) << as_ulongv(y)) & (as_ulongv(y) < 64UL)", maths.ShiftLeftInts),
	}, {
		Name: "shift_right", code: ShiftRight, Params: shifted, Help: "x over 2 to the power count, rounded down", Example: "shift_right([16, -3], 1)",
		integer: exact2("x >> as_longv(min(as_ulongv(y), (ulongv)(63)))", maths.ShiftRightInts),
	}, {
		Name: "idiv", code: FloorDiv, Params: xy, Help: "x / y rounded down, exactly", Example: "idiv([7, -7], 2)",
		integer: exact2("integer_floor_div(x, y)", maths.FloorDivInts),
	}, {
		Name: "int_power", code: IntPower, Params: xy, Help: "x to the power y, exactly; y is 0 or more", Example: "int_power([3, 7], 20)",
		integer: lanewise(exact2("integer_power(x, y)", maths.PowerInts)),
	}}
}

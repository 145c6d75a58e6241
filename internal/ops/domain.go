package ops

// IntegerDomain is what the i64 form of an operation asks of its last operand: that it compares so with 0.
// Elsewhere the form gives some number and does not trap, so its caller must check. The comparison is None if any will do.
func (op *Op) IntegerDomain() (comparison Code, rule string) {
	switch op.code {
	case Mod, Rem, FloorDiv:
		return NotEqual, "an i64 cannot be divided by zero"
	case ShiftLeft, ShiftRight, IntPower:
		return GreaterEqual, op.Params[1] + " must be 0 or more"
	}
	return None, ""
}

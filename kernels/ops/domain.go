package ops

// IntegerDomain is what the i64 form of an operation asks of its last operand: that it compares so with 0.
// Elsewhere the form gives some number and does not trap, so its caller must check. The comparison is None if any will do.
func (op *Op) IntegerDomain() (comparison Code) {
	switch op.code {
	case Mod, Rem, FloorDiv:
		return NotEqual
	case ShiftLeft, ShiftRight, IntPower:
		return GreaterEqual
	}
	return None
}

// OutsideDomain is the message for an operand that fails that comparison.
func (op *Op) OutsideDomain() string {
	if op.IntegerDomain() == NotEqual {
		return op.Name + ": an i64 cannot be divided by zero"
	}
	return op.Name + ": " + op.Params[1] + " must be 0 or more"
}

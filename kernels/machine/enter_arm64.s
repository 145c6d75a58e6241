#include "textflag.h"

// The frame is not empty, so that the assembler saves the link register.
TEXT ·enter(SB), NOSPLIT, $8-24
	MOVD code+0(FP), R0
	MOVD frame+8(FP), R26
	CALL (R0)
	MOVD R0, ret+16(FP)
	RET

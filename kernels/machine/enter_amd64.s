#include "textflag.h"

// The frame is not empty, so that the assembler saves BP.
TEXT ·enter(SB), NOSPLIT, $8-24
	MOVQ code+0(FP), AX
	MOVQ frame+8(FP), BX
	CALL AX
	VZEROUPPER
	MOVQ AX, ret+16(FP)
	RET

#include "textflag.h"

// The frame is not empty, so that the assembler saves BP.
TEXT ·enter(SB), NOSPLIT, $8-16
	MOVQ code+0(FP), AX
	MOVQ frame+8(FP), BX
	CALL AX
	VZEROUPPER
	RET

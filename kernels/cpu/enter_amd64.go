package cpu

import (
	"golang.org/x/sys/cpu"

	"github.com/clrepl/clrepl/kernels/ir"
)

func hasGenerator() bool { return cpu.X86.HasAVX2 && cpu.X86.HasBMI2 }

// enter calls machine code with the frame in RBX.
//
//go:noescape
func enter(code *byte, frame *ir.Scalar)

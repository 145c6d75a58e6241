//go:build !amd64

package cpu

import "github.com/clrepl/clrepl/kernels/ir"

func hasGenerator() bool { return false }

func enter(*byte, *ir.Scalar) { panic("there is no machine code for this processor") }

//go:build !amd64 && !arm64

package machine

import "unsafe"

func enter(*byte, unsafe.Pointer) int { panic("there is no encoder for this processor") }

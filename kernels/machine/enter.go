//go:build amd64 || arm64

package machine

import "unsafe"

// enter calls machine code, and gives its answer.
//
//go:noescape
func enter(code *byte, frame unsafe.Pointer) int

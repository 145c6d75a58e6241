package simd

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// HintsHelp reports whether Prefetch and Stream speed up a loop over large arrays. They nearly halve its
// time on AMD's EPYC, but add up to half on Intel's Skylake servers, which alone have AVX-512 without VBMI.
func HintsHelp() bool { return !hasVectors() || !cpu.X86.HasAVX512F || cpu.X86.HasAVX512VBMI }

// Prefetch starts to fetch x into the cache.
func Prefetch(x []byte) {
	if hasVectors() {
		prefetch(x)
	}
}

// Stream copies past the cache, which saves reading memory that is about to be overwritten.
// Other cores may not see the copy until Fence.
func Stream(dst, x []byte) {
	const cacheLine = 64
	x = x[:len(dst)]
	done := min(int(-uintptr(unsafe.Pointer(unsafe.SliceData(dst)))%cacheLine), len(dst))
	copy(dst[:done], x)
	if hasVectors() {
		done += stream(dst[done:], x[done:])
	}
	copy(dst[done:], x[done:])
}

// Fence completes this goroutine's calls of Stream.
func Fence() {
	if hasVectors() {
		fence(nil)
	}
}

// Package gpu keeps arrays on a device and computes with them lazily, fusing elementwise work
// into as few kernels as it can. To embed the language, a program needs only package eval.
//
// The lazy graph and its memory are in gpu/graph. This package opens devices, and writes the
// composites, such as Var and MatMul, once for both engines. It never sees the language's values.
//
// An Array is a value: nothing that is done later changes what it holds. Elementwise calls check
// shapes and types, and return a pending array; it is computed when something needs its elements.
//
// Go's collector cannot see device memory, so references are counted. Every array that a call
// returns is a temporary, which lives until Sweep is given a Mark taken before the call. Keep makes
// an array outlive that, until Release. Sweep before computing where you can: an array that nothing
// else refers to gives its buffer to its result.
//
// One goroutine uses a Device and its arrays at a time.
package gpu

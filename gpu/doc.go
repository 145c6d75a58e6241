// Package gpu opens a device, and has the composites: array functions such as Prod and Sort, each written once
// for both engines as a Builder's steps. Its packages dsp and linalg have more of them.
//
// The arrays themselves, and the rules for who owns them, are in package graph. The engines are host and opencl.
// None of these sees the language's values.
package gpu

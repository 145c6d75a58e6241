//go:build unix

package cl

import (
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

func openLoader() (func(name string) (uintptr, error), error) {
	path := "libOpenCL.so.1"
	if runtime.GOOS == "darwin" {
		path = "/System/Library/Frameworks/OpenCL.framework/OpenCL"
	}
	library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	return func(name string) (uintptr, error) { return purego.Dlsym(library, name) }, err
}

// keepSignalHandlers gives a function that puts the present handlers back. PoCL replaces Go's
// as it starts, which turns Ctrl-C into a compile error and a nil dereference into a crash.
func keepSignalHandlers() (restore func()) {
	sigaction, err := purego.Dlsym(purego.RTLD_DEFAULT, "sigaction")
	if err != nil {
		return func() {}
	}
	saved := make([][32]uint64, 32) // each larger than any system's struct sigaction
	for signal := 1; signal < len(saved); signal++ {
		purego.SyscallN(sigaction, uintptr(signal), 0, uintptr(unsafe.Pointer(&saved[signal])))
	}
	return func() {
		for signal := 1; signal < len(saved); signal++ {
			purego.SyscallN(sigaction, uintptr(signal), uintptr(unsafe.Pointer(&saved[signal])), 0)
		}
	}
}

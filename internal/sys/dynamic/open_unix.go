//go:build unix

package dynamic

import (
	"unsafe"

	"github.com/ebitengine/purego"
)

// Open gives a function that finds the library's symbols. Those of a global one are seen by the libraries that it opens in turn.
func Open(name string, global bool) (lookup func(symbol string) (uintptr, error), err error) {
	scope := purego.RTLD_LOCAL
	if global {
		scope = purego.RTLD_GLOBAL
	}
	library, err := purego.Dlopen(name, purego.RTLD_NOW|scope)
	return func(symbol string) (uintptr, error) { return purego.Dlsym(library, symbol) }, err
}

// KeepSignalHandlers gives a function that puts the present handlers back. PoCL and the MPIs replace Go's
// as they start, which turns Ctrl-C into a compile error and a nil dereference into a crash.
func KeepSignalHandlers() (restore func()) {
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

package dynamic

import "golang.org/x/sys/windows"

// Open gives a function that finds the library's symbols. It looks only among the system's own.
func Open(name string, _ bool) (lookup func(symbol string) (uintptr, error), err error) {
	library, err := windows.LoadLibraryEx(name, 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	return func(symbol string) (uintptr, error) { return windows.GetProcAddress(library, symbol) }, err
}

// KeepSignalHandlers has nothing to keep.
func KeepSignalHandlers() (restore func()) { return func() {} }

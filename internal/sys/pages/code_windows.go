package pages

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// NewCode writes the text to fresh pages, and then makes them executable.
func NewCode(text []byte) (Code, error) {
	size := uintptr(len(text))
	address, err := windows.VirtualAlloc(0, size, windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	code := Code(unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size))
	copy(code, text)
	var old uint32
	if err := windows.VirtualProtect(address, size, windows.PAGE_EXECUTE_READ, &old); err != nil {
		code.Free()
		return nil, err
	}
	// Windows asks for this after code has been written, and an arm64 processor needs it.
	if done, _, err := windows.NewLazySystemDLL("kernel32.dll").NewProc("FlushInstructionCache").Call(uintptr(windows.CurrentProcess()), address, size); done == 0 {
		code.Free()
		return nil, err
	}
	return code, nil
}

// Free gives the pages back.
func (c Code) Free() {
	_ = windows.VirtualFree(uintptr(unsafe.Pointer(&c[0])), 0, windows.MEM_RELEASE) // it fails only for memory that is not mapped
}

package pages

import (
	"os"

	"golang.org/x/sys/unix"
)

// codeFromFile maps a file that lives in memory. That is allowed where no page that has been writable
// may become executable, as under systemd's MemoryDenyWriteExecute.
func codeFromFile(text []byte) (Code, error) {
	const name = "clrepl-code"
	descriptor, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(descriptor), name)
	defer file.Close()
	if _, err := file.Write(text); err != nil {
		return nil, err
	}
	return unix.Mmap(descriptor, 0, len(text), unix.PROT_READ|unix.PROT_EXEC, unix.MAP_PRIVATE)
}

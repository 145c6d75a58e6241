//go:build unix

package pages

import "golang.org/x/sys/unix"

// NewCode writes the text to fresh pages, and then makes them executable.
func NewCode(text []byte) (Code, error) {
	region, err := unix.Mmap(-1, 0, len(text), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	copy(region, text)
	if unix.Mprotect(region, unix.PROT_READ|unix.PROT_EXEC) != nil {
		Code(region).Free()
		return codeFromFile(text)
	}
	return region, nil
}

// Free gives the pages back.
func (c Code) Free() { _ = unix.Munmap(c) } // it fails only for memory that is not mapped

// Package pages gets memory straight from the system, which unlike make can refuse, and takes it back at once.
package pages

import (
	"runtime"

	"github.com/edsrzf/mmap-go"
)

// Map gives zeroed pages that can be read and written.
func Map(size int) (mmap.MMap, error) {
	protection := mmap.COPY // private, as huge pages must be
	if runtime.GOOS == "windows" {
		protection = mmap.RDWR // there a copy-on-write mapping is charged twice against the commit limit
	}
	return mmap.MapRegion(nil, size, protection, mmap.ANON, 0)
}

// Code is machine code that can be run. Its pages are never writable and executable at once, which hardened systems forbid.
type Code []byte

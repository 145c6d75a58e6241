// Package pages gets memory straight from the system, which unlike make can refuse, and takes it back at once.
package pages

import (
	"runtime"

	"github.com/edsrzf/mmap-go"
)

// Map gives zeroed pages that can be read and written, and run as code if asked.
func Map(size int, executable bool) (mmap.MMap, error) {
	protection := mmap.COPY // private, as huge pages must be
	if runtime.GOOS == "windows" {
		protection = mmap.RDWR // there a copy-on-write mapping is charged twice against the commit limit
	}
	if executable {
		protection |= mmap.EXEC
	}
	return mmap.MapRegion(nil, size, protection, mmap.ANON, 0)
}

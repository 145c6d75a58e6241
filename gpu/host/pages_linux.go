package host

import "golang.org/x/sys/unix"

// preferHugePages makes the first write to a large buffer several times faster.
func preferHugePages(region []byte) {
	_ = unix.Madvise(region, unix.MADV_HUGEPAGE) // only advice
}

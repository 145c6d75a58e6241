package formats

import (
	"os"

	"golang.org/x/sys/unix"
)

// reserve claims disk space in one step. Without it ext4 finds blocks page by page, and makes a rename wait for them.
func reserve(file *os.File, size int64) {
	_ = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, size) // only a hint: a write reports a full disk
}

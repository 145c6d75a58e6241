//go:build unix

package formats

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner makes two calls, since only root may give a file away, while any member of a group may choose that group.
func keepOwner(file *os.File, old fs.FileInfo) (keptGroup bool) {
	const unchanged = -1
	was := old.Sys().(*syscall.Stat_t)
	_ = file.Chown(unchanged, int(was.Gid))
	_ = file.Chown(int(was.Uid), unchanged)
	now, err := file.Stat()
	return err == nil && now.Sys().(*syscall.Stat_t).Gid == was.Gid
}

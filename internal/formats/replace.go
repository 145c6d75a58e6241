package formats

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// mostLinks is how many symbolic links Linux follows in one path.
const mostLinks = 40

// Write replaces a file of any format, wholly or not at all.
func Write(ctx context.Context, path string, write func(io.Writer) error) error {
	if err := replaceFile(ctx, path, 0, write); err != nil {
		return fileError(path, err)
	}
	return nil
}

// replaceFile writes beside the path and then renames, so that a failure leaves the old file whole.
// The file will have at least size bytes.
func replaceFile(ctx context.Context, path string, size int64, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	exists := err == nil
	mode := os.FileMode(0o666) // less the umask; os.CreateTemp would make every new file private
	if exists {
		// A rename would pass over a file's write protection, and would replace a named pipe.
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		if !old.Mode().IsRegular() {
			return writeAndClose(file, write)
		}
		file.Close()
		mode = 0o600 // nobody else may open it before it has the old file's group
	}
	folder, name, err := followLinks(path)
	if err != nil {
		return err
	}
	temporary := folder + ".clrepl-" + rand.Text() + ".tmp"
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	// The process may be about to end, and not wait for a write that is stuck.
	defer context.AfterFunc(ctx, func() { os.Remove(temporary) })()
	if exists {
		keepAccess(file, old)
	}
	if size > 0 {
		reserve(file, size)
	}
	err = writeAndClose(file, func(w io.Writer) error {
		if err := write(w); err != nil || !exists {
			return err
		}
		// After a power cut, a rename may have reached the disk without the data, and then both versions are lost.
		return waitForDisk(ctx, file)
	})
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := os.Rename(temporary, folder+name); err != nil {
		return cmp.Or(ctx.Err(), err) // an interrupt since the check above removes the temporary file
	}
	return nil
}

// followLinks finds the file that a path leads to, which need not exist. The folder is empty or ends in a separator.
// Paths are joined as they are, since cleaning would change the meaning of ".." after a link to a folder.
func followLinks(path string) (folder, name string, err error) {
	for range mostLinks {
		folder, name = filepath.Split(path)
		target, err := os.Readlink(path)
		if err != nil { // it is no link; any other fault comes again when the file is made
			return folder, name, nil
		}
		path = target
		if !filepath.IsAbs(target) {
			path = folder + target
		}
	}
	return "", "", syscall.ELOOP
}

// keepAccess gives a new file the owner, group and permissions of the one that it replaces, as far as this user may.
func keepAccess(file *os.File, old fs.FileInfo) {
	mode := old.Mode().Perm()
	keptGroup := keepOwner(file, old)
	if !keptGroup { // the members of another group get no more than anybody had
		const group, others = 0o070, 0o007
		mode &^= group &^ (mode & others << 3)
	}
	_ = file.Chmod(mode) // some file systems have no modes
}

// waitForDisk returns at once if ctx ends, as a large file takes seconds.
func waitForDisk(ctx context.Context, file interface{ Sync() error }) error {
	done := make(chan error, 1)
	go func() { done <- file.Sync() }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) { // this file system cannot be asked
			return nil
		}
		return err
	}
}

func writeAndClose(file *os.File, write func(io.Writer) error) error {
	defer file.Close() // if write fails or panics: Windows cannot remove a file that is open
	if err := write(file); err != nil {
		return err
	}
	return file.Close()
}

package opencl

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	// cacheLimit holds a few thousand kernels.
	cacheLimit  = 128 << 20
	cacheSuffix = ".clrepl-kernel"
)

// diskCache keeps built programs between runs, for any number of processes at once. A file is a
// checksum of its name and binary, then the binary. The cache only ever saves time, so whatever
// goes wrong with it is a miss.
type diskCache struct {
	dir      string // empty for no cache
	identity string // of the device, driver and build options
	limit    int64
}

func (c diskCache) path(source string) string {
	sum := sha256.Sum256([]byte(c.identity + source))
	return filepath.Join(c.dir, hex.EncodeToString(sum[:16])+cacheSuffix)
}

func checksum(path string, binary []byte) []byte {
	hash := sha256.New()
	hash.Write([]byte(filepath.Base(path)))
	hash.Write(binary)
	return hash.Sum(nil)
}

// writable makes the folder, if need be.
func (c diskCache) writable() bool { return c.dir != "" && os.MkdirAll(c.dir, 0o700) == nil }

func (c diskCache) has(source string) bool {
	_, err := os.Stat(c.path(source))
	return c.dir != "" && err == nil
}

func (c diskCache) load(source string) []byte {
	path := c.path(source)
	data, err := os.ReadFile(path)
	if c.dir == "" || err != nil || len(data) <= sha256.Size || !bytes.Equal(data[:sha256.Size], checksum(path, data[sha256.Size:])) {
		return nil
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // so that trim sees it as used
	return data[sha256.Size:]
}

// claim waits for the sole right to store a source's binary, and gives nil if it does not get it. Only
// the holder may ask the driver for the binary: PoCL gathers that from a folder of its own, and
// crashes if another process is building the same program there.
func (c diskCache) claim(source string, patience time.Duration) (release func()) {
	const pollInterval = 5 * time.Millisecond
	if !c.writable() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	lock := flock.New(c.path("claim of:" + source))
	if held, err := lock.TryLockContext(ctx, pollInterval); !held && !errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return func() {
		_ = lock.Unlock()
		_ = os.Remove(lock.Path()) // whoever still waits on it will find the binary
	}
}

func (c diskCache) store(source string, binary []byte) {
	if !c.writable() {
		return
	}
	file, err := os.CreateTemp(c.dir, "partial-*"+cacheSuffix)
	if err != nil {
		return
	}
	path := c.path(source)
	_, err = file.Write(append(checksum(path, binary), binary...))
	if file.Close() != nil || err != nil || os.Rename(file.Name(), path) != nil {
		_ = os.Remove(file.Name())
	}
	c.trim()
}

// trim removes the files that were used longest ago. It touches no file that the cache did not write.
func (c diskCache) trim() {
	entries, _ := os.ReadDir(c.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), cacheSuffix) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range files {
		total += file.Size()
		if total > c.limit {
			_ = os.Remove(filepath.Join(c.dir, file.Name()))
		}
	}
}

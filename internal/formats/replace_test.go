//go:build unix

package formats

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestSaveKeepsLinksModesAndOwners(t *testing.T) {
	folder := t.TempDir()
	target, link := filepath.Join(folder, "target.csv"), filepath.Join(folder, "link.csv")
	owner, group := os.Getuid(), os.Getgid()
	groups, _ := os.Getgroups()
	if owner == 0 {
		owner, group = 1234, 5678
	} else if len(groups) > 0 {
		group = groups[len(groups)-1]
	}
	if err := errors.Join(os.WriteFile(target, nil, 0o600), os.Chown(target, owner, group), os.Chmod(target, 0o660), os.Symlink(target, link)); err != nil {
		t.Fatal(err)
	}
	saved(t, link, vectorOf("", 1))
	info, err := os.Stat(target)
	if err != nil {
		t.Fatal(err)
	}
	if now := info.Sys().(*syscall.Stat_t); info.Size() != 2 || info.Mode().Perm() != 0o660 || int(now.Uid) != owner || int(now.Gid) != group {
		t.Errorf("got %d bytes, mode %v and owner %d:%d; want 2, 0660 and %d:%d", info.Size(), info.Mode(), now.Uid, now.Gid, owner, group)
	}
}

func TestSaveWritesThroughLinksToNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	err := errors.Join(os.MkdirAll("deep/inner", 0o700), os.Symlink("deep/inner", "short"),
		os.Symlink("short/next.csv", "first.csv"), os.Symlink("../target.csv", "deep/inner/next.csv"), os.Symlink("loop.csv", "loop.csv"))
	if err != nil {
		t.Fatal(err)
	}
	saved(t, "first.csv", vectorOf("", 1))
	if got, err := os.ReadFile("deep/target.csv"); string(got) != "1\n" {
		t.Errorf("the target holds %q: %v", got, err)
	}
	if err := Write(t.Context(), "loop.csv", func(io.Writer) error { return nil }); !errors.Is(err, syscall.ELOOP) {
		t.Errorf("a link to itself gave %v", err)
	}
}

type disk func() error

func (d disk) Sync() error { return d() }

func TestTheWaitForTheDisk(t *testing.T) {
	for answer, want := range map[error]error{syscall.EIO: syscall.EIO, syscall.ENOSPC: syscall.ENOSPC, syscall.EINVAL: nil, syscall.ENOTSUP: nil} {
		if got := waitForDisk(t.Context(), disk(func() error { return answer })); !errors.Is(got, want) {
			t.Errorf("%v gave %v, want %v", answer, got, want)
		}
	}
	ctx, interrupt := context.WithCancel(t.Context())
	stuck := func() error {
		interrupt()
		<-t.Context().Done()
		return nil
	}
	if got := waitForDisk(ctx, disk(stuck)); !errors.Is(got, context.Canceled) {
		t.Errorf("got %v, want the interrupt", got)
	}
}

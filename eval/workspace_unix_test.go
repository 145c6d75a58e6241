//go:build unix

package eval_test

import (
	"os"
	"testing"
)

func TestASavedWorkspaceReplacesItsFileAsSaveDoes(t *testing.T) {
	t.Chdir(t.TempDir())
	b := newBench(t, openHost(t, 0))
	b.must(os.Symlink("target.npz", "link.npz"))
	save := func() os.FileInfo {
		_, err := b.Save(t.Context(), "link.npz")
		b.must(err)
		info, err := os.Lstat("target.npz")
		b.must(err)
		return info
	}
	first := save()
	b.must(os.Chmod("target.npz", 0o640))
	if second := save(); os.SameFile(first, second) || second.Mode() != 0o640 {
		t.Errorf("got mode %v and the same file: %v; want a new file with the old mode", second.Mode(), os.SameFile(first, second))
	}
}

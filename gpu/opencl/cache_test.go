package opencl

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestCacheMissesOnAnyDoubt(t *testing.T) {
	cache := diskCache{dir: t.TempDir(), identity: "device", limit: cacheLimit}
	cache.store("source", []byte("binary"))
	if got := cache.load("source"); string(got) != "binary" {
		t.Fatalf("loaded %q", got)
	}
	whole, _ := os.ReadFile(cache.path("source"))
	if newDriver := (diskCache{dir: cache.dir, identity: "updated"}); newDriver.load("source") != nil {
		t.Error("another driver was given the binary")
	}
	for name, data := range map[string][]byte{
		"empty": nil, "truncated": whole[:len(whole)-1], "changed": bytes.Replace(whole, []byte("binary"), []byte("bInary"), 1),
	} {
		if err := os.WriteFile(cache.path("source"), data, 0o600); err != nil || cache.load("source") != nil {
			t.Errorf("a file that is %s was loaded (%v)", name, err)
		}
	}
	if err := os.WriteFile(cache.path("other"), whole, 0o600); err != nil || cache.load("other") != nil {
		t.Errorf("the binary of another source was loaded (%v)", err)
	}
}

func TestOneClaimHoldsASourceAtATime(t *testing.T) {
	cache := diskCache{dir: t.TempDir()}
	const patience = 100 * time.Millisecond
	for range 2 {
		release, other := cache.claim("source", time.Minute), cache.claim("other", time.Minute)
		if release == nil || other == nil {
			t.Fatal("a source that nobody holds was refused")
		}
		if cache.claim("source", patience) != nil {
			t.Error("a source was claimed twice")
		}
		release()
		other()
	}
	if left, _ := os.ReadDir(cache.dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	if (diskCache{}).claim("source", patience) != nil {
		t.Error("a source was claimed with nowhere to store it")
	}
}

func TestCacheDropsWhatWasUsedLongestAgo(t *testing.T) {
	cache := diskCache{dir: t.TempDir(), limit: 3500}
	stranger := filepath.Join(cache.dir, "notes.txt")
	if err := os.WriteFile(stranger, make([]byte, 5000), 0o600); err != nil {
		t.Fatal(err)
	}
	for i := range 6 {
		source := fmt.Sprint(i)
		cache.store(source, make([]byte, 1000))
		if err := os.Chtimes(cache.path(source), time.Time{}, time.Unix(int64(1000+i), 0)); err != nil {
			t.Fatal(err)
		}
		cache.load("0")
	}
	for i, want := range []bool{true, false, false, false, true, true} {
		if cache.has(fmt.Sprint(i)) != want {
			t.Errorf("file %d kept: %v, want %v", i, !want, want)
		}
	}
	if _, err := os.Stat(stranger); err != nil {
		t.Error("a file that is not the cache's was removed")
	}
}

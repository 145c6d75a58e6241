package host

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"testing"
)

// On arm64 Go turns x*y + z into one instruction with one rounding, unless the product is converted.
// The engine would then give other bits than on amd64, so this reads the compiler's listing.
func TestNoMultiplyAddIsFusedOnArm64(t *testing.T) {
	build := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-S", ".", "./order", "./scan")
	build.Env = append(os.Environ(), "GOARCH=arm64")
	listing, err := build.CombinedOutput()
	if err != nil || !bytes.Contains(listing, []byte("FADDD")) {
		t.Fatalf("no listing: %v\n%.1000s", err, listing)
	}
	for _, match := range regexp.MustCompile(`/host/([\w/]+\.go:\d+)\)\s+FN?M(ADD|SUB)[SD]`).FindAllSubmatch(listing, -1) {
		t.Errorf("%s is fused", match[1])
	}
}

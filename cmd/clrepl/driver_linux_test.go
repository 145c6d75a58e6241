package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
)

func runWith(t *testing.T, environment []string, args ...string) (output string, status int) {
	command := exec.CommandContext(t.Context(), "clrepl", args...)
	command.Env = append(os.Environ(), environment...)
	text, _ := command.CombinedOutput()
	return string(text), command.ProcessState.ExitCode()
}

func TestNoPlatformGetsAdviceAndAutoGetsTheHost(t *testing.T) {
	gputest.Chosen(t)
	noDrivers := []string{"OCL_ICD_VENDORS=" + t.TempDir(), "OCL_ICD_FILENAMES="}
	if output, status := runWith(t, noDrivers, "--device", "opencl", "-e", "1"); status != wrongUsage || !strings.Contains(output, "found no driver") {
		t.Errorf("exit %d: %s", status, output)
	}
	if output, status := runWith(t, noDrivers, "--device", "auto", "-e", "sum([1, 2])"); status != 0 || output != "3\n" {
		t.Errorf("exit %d: %s", status, output)
	}
}

func TestEightProcessesShareTheKernelCache(t *testing.T) {
	gputest.Chosen(t)
	cache := t.TempDir()
	for range 2 {
		var group sync.WaitGroup
		for range 8 {
			group.Go(func() {
				output, status := runWith(t, []string{"CLREPL_CACHE=" + cache}, "--device", "opencl", "-e", "f32([1, 2]) * 3")
				if status != 0 || !strings.HasSuffix(output, "[3, 6]\n") {
					t.Errorf("exit %d: %s", status, output)
				}
			})
		}
		group.Wait()
	}
	if partial, _ := filepath.Glob(filepath.Join(cache, "partial*")); len(partial) > 0 {
		t.Errorf("left behind: %v", partial)
	}
}

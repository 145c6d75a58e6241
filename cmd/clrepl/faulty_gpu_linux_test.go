package main

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// faultyGPU gives a way to run clrepl with the faults that testdata/opencl.c describes.
func faultyGPU(t *testing.T) func(faults string, args ...string) (output string, status int) {
	needOpenCL(t)
	loader, err := exec.CommandContext(t.Context(), "cc", "-print-file-name=libOpenCL.so.1").Output()
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	buildLibrary(t, "testdata/opencl.c", folder, "libOpenCL.so.1", fmt.Sprintf("-DLOADER=%q", strings.TrimSpace(string(loader))))
	return func(faults string, args ...string) (string, int) {
		return runWith(t, append([]string{"LD_LIBRARY_PATH=" + folder, "CLREPL_DEVICE=auto", "CLREPL_CACHE=", "CLREPL_BYTECODE=off"}, strings.Fields(faults)...), args...)
	}
}

func TestAutoTakesAGPUWithoutF64OnlyIfAsked(t *testing.T) {
	run := faultyGPU(t)
	for options, want := range map[string]string{
		"":             "has no f64 (--dtype f32 uses it), so this runs on host",
		"--dtype f64":  "so this runs on host",
		"--dtype f32":  "has no double precision",
		"--device gpu": "so arrays are f32 by default",
		"--device 1":   "so arrays are f32 by default",
	} {
		output, status := run("FAULT_NO_F64=1", append(strings.Fields(options), "-e", "f64([1])")...)
		if !strings.Contains(output, want) || (status == 0) != strings.Contains(want, "on host") {
			t.Errorf("%q: exit %d: %swant %s", options, status, output, want)
		}
	}
	if output, status := run("", "-e", "dtype([1])"); status != 0 || output != "f64\n" {
		t.Errorf("with f64: exit %d: %s", status, output)
	}
}

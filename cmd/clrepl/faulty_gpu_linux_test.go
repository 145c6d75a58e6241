package main

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
)

// faultyGPU gives a way to run clrepl with the faults that testdata/opencl.c describes.
func faultyGPU(t *testing.T) func(faults string, args ...string) (output string, status int) {
	gputest.Chosen(t)
	loader, err := exec.CommandContext(t.Context(), "cc", "-print-file-name=libOpenCL.so.1").Output()
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	buildLibrary(t, "testdata/opencl.c", folder, "libOpenCL.so.1", fmt.Sprintf("-DLOADER=%q", strings.TrimSpace(string(loader))))
	return func(faults string, args ...string) (string, int) {
		return runWith(t, append([]string{"LD_LIBRARY_PATH=" + folder, "CLREPL_DEVICE=auto", "CLREPL_CACHE=" + folder, "CLREPL_BYTECODE=off"}, strings.Fields(faults)...), args...)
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

const movedToHost = "so the work goes on with host"

func TestOnlyAutoGoesOnWithTheHostAfterAFailedBuild(t *testing.T) {
	run := faultyGPU(t)
	const source = "v = [1, 2]; v.scale(3); sum(v)"
	for faults, cause := range map[string]string{
		"FAULT_BUILD_STATUS=-11":         "CL_BUILD_PROGRAM_FAILURE",
		"FAULT_BUILD_STATUS=-2":          "clBuildProgram",
		"FAULT_KERNEL_STATUS=-48":        "CL_INVALID_KERNEL",
		"FAULT_LOCAL_MEMORY=99000000000": "local memory: it needs 99000000000 bytes",
	} {
		output, status := run(faults, "-e", source)
		if status != 0 || !strings.Contains(output, cause) || strings.Count(output, movedToHost) != 1 || !strings.HasSuffix(output, "\n9\n") {
			t.Errorf("%s: exit %d: %s", faults, status, output)
		}
		output, status = run(faults, "--device", "gpu", "-e", source)
		if status != scriptFailed || !strings.Contains(output, "cannot build a kernel") || !strings.Contains(output, cause) {
			t.Errorf("%s on a device that was asked for: exit %d: %s", faults, status, output)
		}
	}
	if output, status := run("FAULT_BUILD_STATUS=-11", "--self-test"); status == 0 {
		t.Errorf("the self-test passed: %s", output)
	}
	const own = `k = kernel("kernel void k(global float *x) { x[0] = 1; }"); sum([1, 2] * 3)`
	if output, status := run("FAULT_BUILD_STATUS=-11 FAULT_FROM_BUILD=1", "-e", own); status != scriptFailed || !strings.Contains(output, "cannot build a kernel") {
		t.Errorf("with a kernel in OpenCL C: exit %d: %s", status, output)
	}
}

// Each of a statement's builds fails in turn. They are the kinds of work that must be planned again, or that write in place.
func TestAStatementIsDoneOnceWhicheverBuildFails(t *testing.T) {
	gputest.SkipInSample(t, gputest.Chosen(t).Info)
	run := faultyGPU(t)
	for _, source := range []string{
		"v = range(1e5); sync(); w = v[:9]; v[5:] += 1; assert(sum(v) == 5000049995 and w[8] == 8)",
		"assert(cumsum(ones(1e5) * 2)[-1] == 2e5)",
		"a = eye(33)[::-1] * 40 + 1; assert(abs(det(a) / 40^32 - 73) < 1e-9)",
		"v = range(99); for i in range(50) { v += i }; assert(v[1] == 1226)",
		"v = range(99); parallel for i in range(99) { v[i] += 1 }; assert(v[98] == 99)",
	} {
		for build, failed := 0, true; failed; build++ {
			output, status := run(fmt.Sprint("FAULT_BUILD_STATUS=-11 FAULT_FROM_BUILD=", build), "--loops", "always", "-e", source)
			failed = strings.Contains(output, movedToHost)
			if status != 0 || (build == 0 && !failed) {
				t.Fatalf("%s, with build %d failing: exit %d: %s", source, build, status, output)
			}
		}
	}
}

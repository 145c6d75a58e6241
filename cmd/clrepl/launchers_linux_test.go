package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// buildLibrary compiles a stand-in for one of the system's libraries, and gives its path.
func buildLibrary(t *testing.T, source, folder, name string, flags ...string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "cc", append([]string{"-shared", "-fPIC", "-o", path, source}, flags...)...)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return path
}

// buildMPI gives a library that prints what it is called when it starts.
func buildMPI(t *testing.T, folder, name, called string, abiVersion int) string {
	t.Helper()
	return buildLibrary(t, "testdata/mpi.c", folder, name, fmt.Sprintf("-DNAME=%q", called), fmt.Sprint("-DABI_VERSION=", abiVersion), "-Wl,--no-as-needed")
}

// noCount is the environment of a launcher that does not say how many ranks it started.
const noCount = "PMI_PORT=unused"

func TestTheLibraryCountsTheRanksIfTheLauncherDoesNot(t *testing.T) {
	launchers := map[string]string{
		"mpiexec.mpich": mpichOptions + " -pmi-port -n 3",
		// Without these variables it tells no more than prterun does.
		"mpiexec.openmpi": openMPIOptions + " -n 3 env -u OMPI_COMM_WORLD_SIZE -u OMPI_COMM_WORLD_LOCAL_SIZE SLURM_NTASKS=1 SLURM_STEP_NUM_TASKS=1",
	}
	for launcher, options := range launchers {
		t.Run(launcher, func(t *testing.T) {
			needLauncher(t, launcher)
			// The second reaches MPI only as it runs.
			for _, source := range []string{"print(all_sum(rank() + 1))", "add = all_sum; print(add(2))"} {
				if output, status := launch(t, launcher, options, "-e", source); status != 0 || strings.Count(output, "6") != 3 {
					t.Errorf("%s: exit %d: %s", source, status, output)
				}
			}
		})
	}
}

func TestMPIStartsOnlyForAScriptThatUsesIt(t *testing.T) {
	folder := t.TempDir()
	environment := []string{noCount, "CLREPL_MPI=" + buildMPI(t, folder, "libmpi.so", "MPI", 1)}
	for name, text := range map[string]string{"plain.clv": "x = 1", "cluster.clv": "ranks()", "outer.clv": `include("cluster.clv")`} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	include := func(name string) string { return fmt.Sprintf("print(0); include(%q)", filepath.Join(folder, name)) }
	for source, want := range map[string]string{
		"rank = 3; rank":                 "3\n",
		"fn exchange() = 2; exchange()":  "2\n",
		include("plain.clv"):             "0\n",
		include("outer.clv"):             "MPI\n0\n1\n",
		"print(0); ranks()":              "MPI\n0\n1\n",
		"print(0); f = ranks; f() + f()": "0\nMPI\n2\n",
	} {
		if output, status := runWith(t, environment, "--device", "host", "-e", source); status != 0 || output != want {
			t.Errorf("%s: exit %d: %swant %s", source, status, output, want)
		}
	}
}

func TestTheLauncherChoosesTheLibrary(t *testing.T) {
	common, intel := t.TempDir(), t.TempDir()
	buildMPI(t, common, "libmpich.so.12", "MPICH", 1)
	buildMPI(t, common, "libmpi.so.12", "on the path", 1)
	buildMPI(t, filepath.Join(intel, "lib"), "libmpi.so.12", "under the root", 1)
	for variables, want := range map[string]string{
		"I_MPI_ROOT=" + intel:                    "MPICH",
		"I_MPI_HYDRA_UUID=1 I_MPI_ROOT=":         "on the path",
		"I_MPI_HYDRA_UUID=1 I_MPI_ROOT=" + intel: "under the root",
	} {
		environment := append(strings.Fields(variables), noCount, "LD_LIBRARY_PATH="+common)
		if output, status := runWith(t, environment, "--device", "host", "-e", "ranks()"); status != 0 || output != want+"\n1\n" {
			t.Errorf("%s: exit %d: %swant %s", variables, status, output, want)
		}
	}
}

func TestALibraryThatDoesNotFitIsRefused(t *testing.T) {
	folder := t.TempDir()
	for want, environment := range map[string][]string{
		"nor version 1 of the standard ABI": {noCount, "CLREPL_MPI=" + buildMPI(t, folder, "later.so", "MPI", 2)},
		"at least 2 ranks, and MPI sees 1":  {noCount, "PMI_ID=1", "CLREPL_MPI=" + buildMPI(t, folder, "alone.so", "MPI", 1)},
		"not MPI 3 or later":                {noCount, "CLREPL_MPI=libm.so.6"},
	} {
		if output, status := runWith(t, environment, "--device", "host", "-e", "all_sum(1)"); status != scriptFailed || !strings.Contains(output, want) {
			t.Errorf("exit %d: %swant %s", status, output, want)
		}
	}
}

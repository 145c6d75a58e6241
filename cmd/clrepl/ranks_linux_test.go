package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/clrepl/clrepl/gpu/gputest"
)

// job runs clrepl on several ranks.
type job func(ranks int, args ...string) (output string, status int)

// Both launchers pass data through shared memory, and start up over the loopback.
const (
	mpichOptions   = "-localhost 127.0.0.1 -iface lo -genv UCX_TLS sm,self"
	openMPIOptions = "--allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo"
)

func needLauncher(t *testing.T, launcher string) {
	if _, err := exec.LookPath(launcher); err != nil && os.Getenv("CLREPL_REQUIRE_MPI") != "1" {
		t.Skip(err)
	}
}

func launch(t *testing.T, launcher, options string, args ...string) (output string, status int) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, launcher, append(strings.Fields(options+" clrepl --device host"), args...)...)
	command.WaitDelay = time.Second
	text, err := command.CombinedOutput()
	if ctx.Err() != nil || command.ProcessState == nil {
		t.Fatalf("%v hung or did not start: %v\n%s", args, err, text)
	}
	return string(text), command.ProcessState.ExitCode()
}

// underEachMPI uses the launchers by Debian's names.
func underEachMPI(t *testing.T, test func(t *testing.T, run job)) {
	for launcher, options := range map[string]string{"mpiexec.mpich": mpichOptions, "mpiexec.openmpi": openMPIOptions} {
		t.Run(launcher, func(t *testing.T) {
			needLauncher(t, launcher)
			test(t, func(ranks int, args ...string) (string, int) {
				return launch(t, launcher, fmt.Sprint(options, " -n ", ranks), args...)
			})
		})
	}
}

func TestRanksGiveTheAnswerOfOneProcess(t *testing.T) {
	const examples = "../../examples/cluster/"
	underEachMPI(t, func(t *testing.T, run job) {
		for _, script := range []string{"testdata/ranks.clv", examples + "darts.clv", examples + "heat.clv", examples + "fit.clv"} {
			want, status := runWith(t, nil, "--device", "host", script)
			if status != 0 || want == "" {
				t.Fatalf("%s alone: exit %d: %s", script, status, want)
			}
			for _, ranks := range []int{1, 2, 4} {
				if got, status := run(ranks, script); got != want || status != 0 {
					t.Errorf("%s on %d ranks: exit %d: %swant %s", script, ranks, status, got, want)
				}
			}
		}
	})
}

func TestRanksRunOnOpenCL(t *testing.T) {
	gputest.Chosen(t)
	underEachMPI(t, func(t *testing.T, run job) {
		const source = "v = f32([1, 2, 3]) * rank(); w = all_sum(v[1:]) + exchange(v[:2], to=1 - rank(), from=1 - rank()); assert(w[1] == 5 - 2 * rank())"
		if output, status := run(2, "--device", "opencl", "-e", source); status != 0 {
			t.Errorf("exit %d: %s", status, output)
		}
	})
}

func TestAFaultEndsTheJobAndNamesTheRanks(t *testing.T) {
	underEachMPI(t, func(t *testing.T, run job) {
		for source, want := range map[string]string{
			"x = 1\nif rank() == 1 { y = [1][5] }\nwhile true {}": "rank 1: -e:2:",
			"if rank() == 0 { all_sum(1) } else { all_max(1) }":   "rank 1, at -e:1:38, calls all_max with a number",
			"all_sum(zeros(2 + rank()))":                          "calls all_sum with an array (3 f64)",
			`all_gather(zeros(2, dtype=["f32", "f64"][rank()]))`:  "a vector of f32",
			"all_gather(zeros(2, 2 + rank()))":                    "rows have the shape [3]",
			"if rank() == 0 { all_sum(1) }":                       "rank 1 has finished",
			"broadcast(1, rank())":                                "root=1",
			"exchange(1, to=0, from=0)":                           "to rank 0, from rank 0",
			"exchange(zeros(1 + rank()), 1 - rank(), 1 - rank())": "calls exchange with an array (2 f64)",
		} {
			if output, status := run(2, "-e", source); status == 0 || !strings.Contains(output, want) {
				t.Errorf("%s: exit %d: %swant %s", source, status, output, want)
			}
		}
		if output, status := run(2, "-e", "if rank() == 1 { exit(7) }; all_sum(1)"); status == 0 {
			t.Errorf("exit(7) did not end the job: %s", output)
		}
	})
}

func TestRanksShareTheMachinesMemory(t *testing.T) {
	underEachMPI(t, func(t *testing.T, run job) {
		const source = "x = zeros(1e13); sync(x)"
		alone, _ := run(1, "-e", source)
		shared, _ := run(2, "-e", source)
		limit := regexp.MustCompile(`the limit is .*`)
		if a, b := limit.FindString(alone), limit.FindString(shared); a == "" || b == "" || a == b {
			t.Errorf("alone: %son two ranks: %s", alone, shared)
		}
	})
}

func TestAnArrayAboveTwoGiBPassesBetweenRanks(t *testing.T) {
	underEachMPI(t, func(t *testing.T, run job) {
		const source = `n = 2^28 + 9; x = 0
if rank() == 0 { x = range(n) }
x = broadcast(x); assert(x[-1] == n - 1 and all(x == range(n)))`
		if output, status := run(2, "-e", source); status != 0 {
			t.Errorf("exit %d: %s", status, output)
		}
	})
}

func TestWithoutMPIOnlyAScriptThatNeedsItFails(t *testing.T) {
	for want, environment := range map[string][]string{
		"cannot load MPI": {"PMI_SIZE=2", "CLREPL_MPI=no-such-library"}, "--mpi=pmix": {"SLURM_STEP_NUM_TASKS=2"},
	} {
		if output, status := runWith(t, environment, "--device", "host", "-e", "print(1); rank()"); status != 1 || !strings.HasPrefix(output, "1\n") || !strings.Contains(output, want) {
			t.Errorf("exit %d: %s", status, output)
		}
	}
}

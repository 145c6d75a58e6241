//go:build unix

package main

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func TestInterruptExits130(t *testing.T) {
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), "clrepl", "--device", "host", "-e", "print(1); while true {}")
	command.Stderr = &stderr
	stdout, err := command.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	err = command.Wait()
	if command.ProcessState.ExitCode() != interrupted || !strings.Contains(stderr.String(), "interrupted") {
		t.Errorf("got %v and %q", err, &stderr)
	}
}

func TestATerminatedSaveLeavesNoTemporaryFile(t *testing.T) {
	for _, sent := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		if signal.Ignored(sent) { // under nohup the child would ignore it too
			signal.Notify(make(chan os.Signal, 1), sent)
			defer signal.Reset(sent)
		}
		command := exec.CommandContext(t.Context(), "clrepl", "--device", "host", "-e", `x = rand(1e6); while true { save("x.csv", x) }`)
		command.Dir = t.TempDir()
		temporaries := func() []string {
			paths, _ := filepath.Glob(filepath.Join(command.Dir, ".clrepl-*"))
			return paths
		}
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		for len(temporaries()) == 0 {
			runtime.Gosched()
		}
		err := errors.Join(command.Process.Signal(sent), command.Wait())
		if status := command.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != sent || len(temporaries()) > 0 {
			t.Errorf("%v gave %v and left %v", sent, err, temporaries())
		}
	}
}

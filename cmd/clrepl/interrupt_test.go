//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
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
	if err := command.Wait(); command.ProcessState.ExitCode() != interrupted || !strings.Contains(stderr.String(), "interrupted") {
		t.Errorf("got %v and %q", err, &stderr)
	}
}

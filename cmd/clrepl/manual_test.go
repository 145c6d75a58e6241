//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/scripttest"
)

// The page on debugging is a test. In a block marked console, each command follows "$ ", with what it shows below it.
// A line after one of clrepl's prompts is typed, and the first cat of a file writes it.
func TestThePageOnDebugging(t *testing.T) {
	page, err := os.ReadFile("../../docs/debugging.md")
	if err != nil {
		t.Fatal(err)
	}
	folder, commands := t.TempDir(), 0
	typed := regexp.MustCompile(`(?m)^(?:>>>|debug>) (.*\n)`)
	for _, block := range regexp.MustCompile("(?s)```console(\n.*?\n)```").FindAllStringSubmatch(string(page), -1) {
		for _, exchange := range regexp.MustCompile(`(?m)^\$ `).Split(block[1], -1)[1:] {
			command, want, _ := strings.Cut(exchange, "\n")
			if name, isCat := strings.CutPrefix(command, "cat "); isCat && commands == 0 {
				if err := os.WriteFile(filepath.Join(folder, name), []byte(want), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			var input strings.Builder
			for _, line := range typed.FindAllStringSubmatch(want, -1) {
				input.WriteString(line[1])
			}
			shell := exec.CommandContext(t.Context(), "sh", "-c", command)
			shell.Dir, shell.Env, shell.Stdin = folder, append(os.Environ(), "CLREPL_DEVICE=host"), strings.NewReader(input.String())
			shown, _ := shell.CombinedOutput() // several commands fail on purpose, and say so
			if !scripttest.Matches(typed.ReplaceAllString(want, ""), string(shown)) {
				t.Errorf("%s\nshowed\n%swant\n%s", command, shown, want)
			}
			commands++
		}
	}
	if commands == 0 {
		t.Error("found no commands")
	}
}

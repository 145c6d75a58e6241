package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/clrepl/clrepl/eval/lint"
	"github.com/clrepl/clrepl/internal/plaintext"
	"github.com/clrepl/clrepl/lang"
)

// lintFiles writes a line to standard output for each fault. A file that cannot be read does not keep the others from being checked.
func lintFiles(c *config) (status int) {
	linter := lint.New()
	for _, define := range c.defines {
		name, _, found := strings.Cut(define, "=")
		if !found {
			return refuse(fmt.Errorf("-D wants name=EXPR, found %q", define))
		}
		linter.Define(strings.TrimSpace(name))
	}
	var sources []*lang.Source
	switch {
	case c.hasCode:
		sources = append(sources, &lang.Source{Name: "-e", Text: c.code})
	case len(c.files) == 0:
		return refuse(errors.New("--lint wants the files to check, or - for stdin"))
	default:
		sources, status = readSources(c.files)
	}
	out := bufio.NewWriter(os.Stdout)
	for _, finding := range linter.CheckAll(sources) {
		fmt.Fprintln(out, plaintext.Line(finding.Position.String()+": "+finding.Message))
		status = max(status, scriptFailed)
	}
	if err := out.Flush(); err != nil {
		return refuse(err)
	}
	return status
}

func readSources(paths []string) (sources []*lang.Source, status int) {
	for _, path := range paths {
		source, err := readSource(path)
		if err != nil {
			status = refuse(err)
			continue
		}
		sources = append(sources, source)
	}
	return sources, status
}

// readSource reads a script, or for "-" standard input.
func readSource(path string) (*lang.Source, error) {
	if path != "-" {
		return lint.Read(path)
	}
	text, err := io.ReadAll(io.LimitReader(plaintext.Decode(os.Stdin, ""), lang.MaxSourceSize+1))
	return &lang.Source{Name: "stdin", Text: string(text)}, err
}

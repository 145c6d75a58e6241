package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/clrepl/clrepl/internal/formats"
	"github.com/clrepl/clrepl/internal/plaintext"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/format"
)

// formatFiles goes on after a file that fails, and gives the worst exit status.
func formatFiles(paths []string) (status int) {
	if len(paths) == 0 {
		return refuse(errors.New("--format wants the files to rewrite, or - for stdin"))
	}
	for _, path := range paths {
		status = max(status, formatFile(path))
		if status == interrupted {
			break
		}
	}
	return status
}

func formatFile(path string) (status int) {
	old, err := readForFormat(path)
	if err != nil {
		return refuse(err)
	}
	status, _ = report("", rewrite(path, old))
	return status
}

// readForFormat reads no more than shows that a source is too large, which in UTF-16 takes twice the bytes.
func readForFormat(path string) ([]byte, error) {
	const mostBytes = 2 * (lang.MaxSourceSize + 1)
	if path == "-" {
		return io.ReadAll(io.LimitReader(os.Stdin, mostBytes))
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file that can be rewritten; --format takes scripts, as in *.clv, or - for stdin", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, mostBytes))
}

func rewrite(path string, old []byte) error {
	name := path
	if path == "-" {
		name = "stdin"
	}
	formatted, err := plaintext.Edit(old, func(text string) (string, error) {
		return format.Source(&lang.Source{Name: name, Text: text})
	})
	write := func(w io.Writer) error {
		_, err := w.Write(formatted)
		return err
	}
	switch {
	case errors.Is(err, plaintext.ErrEncoding):
		return fmt.Errorf("%s: %w", name, err)
	case err != nil:
		return err
	case path == "-":
		return write(os.Stdout)
	case bytes.Equal(formatted, old):
		return nil
	}
	// A signal must not leave the half-written copy behind.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return formats.Write(ctx, path, write)
}

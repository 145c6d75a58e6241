package session

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/clrepl/clrepl/eval/workspace"
	"github.com/clrepl/clrepl/internal/plaintext"
)

func byteCount(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

func counted(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

func (s *Session) listVariables(context.Context, string) error {
	s.showVariables(s.in.Workspace().Variables())
	return nil
}

func (s *Session) showVariables(variables []workspace.Variable) {
	var rows [][]string
	for _, v := range variables {
		size, state := "", ""
		if v.Arrays {
			size, state = byteCount(v.Bytes), "stored"
		}
		if v.Pending {
			state = "pending"
		}
		rows = append(rows, []string{plaintext.Line(v.Name), v.Type, v.Detail, size, state})
	}
	if len(rows) == 0 {
		fmt.Fprintln(s.out, "There are no variables.")
	}
	fmt.Fprint(s.out, aligned(rows))
}

func (s *Session) showMemory(context.Context, string) error {
	stats := s.dev.Stats()
	fmt.Fprint(s.out, aligned([][]string{
		{"device", s.dev.Info().Name},
		{"in use", byteCount(stats.LiveBytes) + " in " + counted(stats.LiveBuffers, "buffer", "buffers")},
		{"peak", byteCount(stats.PeakBytes)},
		{"limit", byteCount(s.dev.Budget())},
	}))
	return nil
}

func (s *Session) forget(_ context.Context, argument string) error {
	names := strings.Fields(strings.ReplaceAll(argument, ",", " "))
	if argument != "" && len(names) == 0 { // a slip must not forget everything
		return fmt.Errorf(":clear takes names of variables, found %.40q", argument)
	}
	return s.in.Workspace().Forget(names...)
}

// archivePath adds .npz to a path without an extension, as NumPy does.
func archivePath(path string) (string, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case "":
		return path + ".npz", nil
	case ".npz":
		return path, nil
	}
	return "", fmt.Errorf("variables are kept in an .npz file, not %s; save(...) and load(...) take other formats", path)
}

func (s *Session) save(ctx context.Context, path string) error {
	return s.transfer(ctx, path, "Saved %s to %s.\n", s.in.Workspace().Save)
}

func (s *Session) restore(ctx context.Context, path string) error {
	return s.transfer(ctx, path, "Restored %s from %s.\n", s.in.Workspace().Restore)
}

func (s *Session) transfer(ctx context.Context, path, report string, do func(context.Context, string) ([]string, error)) error {
	const mostNamed = 8 // about what a line holds
	path, err := archivePath(path)
	if err != nil {
		return err
	}
	names, err := do(ctx, path)
	if err != nil {
		return err
	}
	what := strings.Join(names, ", ")
	if len(names) == 0 || len(names) > mostNamed {
		what = fmt.Sprint(len(names), " variables")
	}
	fmt.Fprintf(s.out, report, plaintext.Line(what), path)
	return nil
}

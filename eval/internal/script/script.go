// Package script finds and reads the files of a program, in the same way for a run and for the linter.
package script

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/plaintext"
	"github.com/clrepl/clrepl/lang"
)

// MaxDepth stops files that include each other.
const MaxDepth = 64

// TooDeep is the error for more.
func TooDeep() error {
	return fmt.Errorf("files are nested deeper than the limit of %d; does one include itself?", MaxDepth)
}

// Read gives the text of a file, in whichever encoding it was saved.
func Read(path string) (*lang.Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(plaintext.Decode(file, ""), lang.MaxSourceSize+1))
	return &lang.Source{Name: path, Text: string(data), Folder: filepath.Dir(path)}, err
}

// PathFrom finds a path from the folder of the file in which it is written. One that was built from script_dir
// starts with that folder already, unless the folder holds another of its own name.
func PathFrom(source *lang.Source, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	joined, path := filepath.Join(source.Folder, path), filepath.Clean(path)
	if strings.HasPrefix(path, source.Folder+string(filepath.Separator)) {
		if _, err := os.Stat(joined); err != nil {
			return path
		}
	}
	return joined
}

// RealPath gives one name for all the ways to a file.
func RealPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return path
}

// Cycle gives an error if a file is among those that are under way, which are listed from the outermost.
func Cycle(underWay []string, path string) error {
	id := RealPath(path)
	first := slices.IndexFunc(underWay, func(outer string) bool { return RealPath(outer) == id })
	if first < 0 {
		return nil
	}
	return fmt.Errorf("these files form a cycle: %s -> %s", strings.Join(underWay[first:], " -> "), path)
}

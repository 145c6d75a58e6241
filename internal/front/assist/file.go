package assist

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/clrepl/clrepl/internal/plaintext"
	"github.com/clrepl/clrepl/lang"
)

// ReadFile reads a script.
func ReadFile(path string) (*lang.Source, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(plaintext.Decode(file, ""), lang.MaxSourceSize+1))
	return &lang.Source{Name: path, Text: string(data), Folder: filepath.Dir(path)}, err
}

// Package files is the built-ins load, save and glob. It moves arrays between the device and package formats.
package files

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
)

// Builtins lists the package's rows of the library.
func Builtins() []builtin.Builtin {
	return builtin.InGroup("Files", []builtin.Builtin{{
		Name: "load", Params: "path, *, sep?, decimal?, header?, skip?, rows?, missing?, where?, text?, encoding?, sheet?, dtype?, offset?", Run: loadFile,
		Help:    `reads an array or a table from a CSV, NumPy, .xlsx, JSON, MAT, Octave, Matrix Market, WAV, PNG, TIFF, JPEG, BMP or raw binary file; "-" is standard input`,
		Example: `save("t.csv", x=[1, 2, 3], y=[4, 5, 6]); load("t.csv", where="x > 1").y`,
	}, {
		Name: "save", IsFlat: true, Params: "path, arrays..., name=...", Run: saveFile,
		Help:    `writes a picture, with size=, dpi= or font_size=; or arrays or a table to a .npy, .npz, .csv, .tsv, .txt, .mtx, .wav, .png, .tif or .bin file; "-" is standard output`,
		Example: `save("-", x=[1, 2], y=[0.5, 0.25])`,
	}, {
		Name: "glob", Params: "pattern", Run: glob,
		Help: "the paths that match a pattern with *, ? and [a-z], as a sorted list", Example: `save("a1.npy", [1]); glob("a?.npy")`,
	}})
}

// glob leaves out hidden files unless they are asked for, as a shell does.
func glob(c *builtin.Call) value.Value {
	pattern := c.Text("pattern")
	if strings.Contains(pattern, "**") {
		c.Fail("** does not search folders inside folders; write a * for each level, as in */*/*.csv")
	}
	paths, err := filepath.Glob(pattern)
	c.Check(err)
	isHidden := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
	paths = slices.DeleteFunc(paths, func(path string) bool { return isHidden(path) && !isHidden(pattern) })
	for i, path := range paths {
		paths[i] = filepath.ToSlash(path)
	}
	return value.OfList(value.NewFileList(paths))
}

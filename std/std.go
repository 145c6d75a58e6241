// Package std is the part of the library that is written in clrepl, with a .clv file for each topic. It only finds the
// functions in those files. Each is parsed when it is first called, so their number does not slow the start.
//
// A line such as "## Statistics" names the group of the functions after it. The comment just above a function is its
// help, up to the first line that starts with a tag; docs/architecture.md lists the tags. A function whose name starts
// with an underscore is seen only from these files.
package std

import (
	"embed"
	"io/fs"
	"strings"
	"unsafe"
)

//go:embed *.clv
var files embed.FS

// Function is the text of one function.
type Function struct {
	Name, Group string
	Comment     string // the lines just above it
	Definition  string // from "fn" on
}

// Functions lists those of all the files.
func Functions() (functions []Function) {
	names, _ := fs.Glob(files, "*.clv") // neither this nor a read can fail for embedded files
	for _, name := range names {
		data, _ := files.ReadFile(name)
		text := unsafe.String(unsafe.SliceData(data), len(data)) // a second copy would show in the time to start
		functions = appendFunctions(functions, strings.ReplaceAll(text, "\r\n", "\n"))
	}
	return functions
}

// appendFunctions relies on the layout of the files: an empty line stands between two functions, and nowhere inside one.
func appendFunctions(functions []Function, file string) []Function {
	group := ""
	for paragraph := range strings.SplitSeq(file, "\n\n") {
		if heading, isHeading := strings.CutPrefix(paragraph, "## "); isHeading {
			group, _, _ = strings.Cut(heading, "\n")
			continue
		}
		start := strings.Index(paragraph, "\nfn ") + 1
		if header, isFunction := strings.CutPrefix(paragraph[start:], "fn "); isFunction {
			name, _, _ := strings.Cut(header, "(")
			functions = append(functions, Function{name, group, paragraph[:start], strings.TrimSuffix(paragraph[start:], "\n")})
		}
	}
	return functions
}

// Tag gives what follows a tag, such as "example", in the comment, or "".
func (f *Function) Tag(name string) string {
	_, rest, _ := strings.Cut(f.Comment, "# "+name+": ")
	text, _, _ := strings.Cut(rest, "\n")
	return text
}

// Help gives the comment up to its example, on one line.
func (f *Function) Help() string {
	text, _, _ := strings.Cut(f.Comment, "\n# example: ")
	return strings.ReplaceAll(strings.TrimPrefix(text, "# "), "\n# ", " ")
}

// Parameters gives what stands between the parentheses after the name.
func (f *Function) Parameters() string {
	_, rest, _ := strings.Cut(f.Definition, "(")
	list, _, _ := strings.Cut(rest, ")")
	return list
}

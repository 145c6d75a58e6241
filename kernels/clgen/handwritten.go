package clgen

import (
	"embed"
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/kernels/ir"
)

//go:embed ordering/*.cl linear/*.cl
var algorithmFiles embed.FS

// handWritten joins the files of an algorithm on elements of type t, after their definitions.
func handWritten(t ir.Type, definitions string, files ...string) string {
	var text strings.Builder
	text.WriteString(noContraction)
	if t.IsDouble() {
		text.WriteString(enableDoubles + "\n")
	}
	text.WriteString(definitions)
	for _, file := range files {
		data, _ := algorithmFiles.ReadFile(file) // a wrong name fails the build of the kernel
		text.Write(data)
	}
	return text.String()
}

func defineNumber(name string, value int64) string {
	return fmt.Sprintf("#define %s %d\n", name, value)
}

func defineSwitch(name string, on bool) string {
	if on {
		return defineNumber(name, 1)
	}
	return defineNumber(name, 0)
}

func defineType(name string, t ir.Type) string {
	return fmt.Sprintf("typedef %s %s;\n", wrappingType(t), name)
}

// wrappingType names an element. Integers are unsigned, so that they wrap.
func wrappingType(t ir.Type) string {
	return [...]string{"uchar", "ulong", "float", "double", "float2", "double2"}[t]
}

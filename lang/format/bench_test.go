package format

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkSource formats each shape of text at two sizes. If time is linear in length, both have the same MB/s.
// No text is formatted already, so each is also parsed a second time.
func BenchmarkSource(b *testing.B) {
	var std strings.Builder // some 10,000 lines
	for _, file := range readFiles(b, "std/*.clv") {
		std.WriteString(strings.ReplaceAll(file.Text, "\n  ", "\n\t"))
	}
	const depth = 200
	nested := strings.Repeat("if a{\n", depth) + "x=" + strings.Repeat("[", depth) + "1" + strings.Repeat("]", depth) + strings.Repeat("\n}", depth) + "\n"
	for _, shape := range []struct{ name, start, repeated, end string }{
		{"std", "", std.String(), ""},
		{"one line", "", strings.Repeat("x=f(a,k=-1);", 10_000), ""},
		{"numbers", "v=[", strings.Repeat("-1.5,", 100_000), "]"},
		{"rows with comments", "m=[", strings.Repeat("[1,2],# a row\n", 10_000), "]"},
		{"nested", "", strings.Repeat(nested, 25), ""},
	} {
		for _, times := range []int{1, 10} {
			text := shape.start + strings.Repeat(shape.repeated, times) + shape.end
			b.Run(fmt.Sprintf("%s/%d", shape.name, times), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					formatted(b, text)
				}
			})
		}
	}
}

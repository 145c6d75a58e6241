package eval

import (
	"fmt"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval/internal/value"
)

// Code in a loop tries its quick form first, and the same code outside one does not.
func TestQuickFormsAgreeWithGeneralOnes(t *testing.T) {
	in, output := newHost(t, Options{Digits: value.ExactDigits})
	outcome := func(source string) string {
		output.Reset()
		if err := in.Run(t.Context(), "t", source); err != nil {
			_, message, _ := strings.Cut(strings.SplitN(err.Error(), "\n", 2)[0], ": ")
			return message
		}
		return output.String()
	}
	statements := []string{
		"r = x + y * -x / y - pi", "r = x % y", "r = x ^ y", "r = max(x, y)", "r += x", "r = v[x] + m[x, y] + w[y]",
		"v[x] = y", "m[x, y] += 1", "w[x] = y", "u = v; v[x] = y; r = u", "u = v[1:]; v[x] = y; r = u",
		"if x <= y { r = 1 }", "if x != y { r = 1 }", "r = x > y",
	}
	for _, op := range in.context.Graph().Table().Ops() {
		if !op.Operator && len(op.Params) <= 2 {
			statements = append(statements, fmt.Sprintf("r = %s(%s)", op.Name, []string{"x", "x, y"}[len(op.Params)-1]))
		}
	}
	values := []string{"0", "-0", "1", "2", "-2", "0.3", "1e300", "inf", "nan", "true", "2i", "[1, 0]"}
	for _, statement := range statements {
		for _, x := range values {
			for _, y := range values {
				before := fmt.Sprintf("x = %s; y = %s; r = 0; v = [1, 2, 3]; m = f32([v, v]); w = i64(v); sync(); ", x, y)
				const after = "; print(r, v, m, w)"
				general, quick := outcome(before+statement+after), outcome(before+"for i in range(1) { "+statement+" }"+after)
				if general != quick {
					t.Fatalf("%s%s\ngives %s\nand in a loop %s", before, statement, general, quick)
				}
			}
		}
	}
}

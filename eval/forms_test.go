package eval_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/scripttest"
)

// Each form of the language must compile, and give what the interpreter gives, wherever compiled code runs.
func TestEveryFormRunsCompiled(t *testing.T) {
	setup, cases := readText(t, "testdata/forms/setup.clv"), strings.Split(strings.TrimSpace(readText(t, "testdata/forms/cases.txt")), "\n")[1:]
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		for i, c := range cases {
			slow := gputest.BuildsSlowly(dev.Info())
			if !dev.Info().Doubles || (slow && i%8 != 0) {
				continue
			}
			last := strings.LastIndex(c, ";") + 1
			body, result := c[:last], strings.TrimSpace(c[last:])
			start := fmt.Sprintf("%sfn f(x) { %s return %s }\nout = zeros(6)\n", setup, body, result)
			const loop = "for x in range(6) { out[x] = f(x) }"
			routes := []string{"out = map(f, range(6))", fmt.Sprintf("parallel for x in range(6) { %s out[x] = %s }", body, result)}
			if !slow {
				routes = append(routes, loop, "parallel "+loop, routes[1][len("parallel "):])
			}
			want, _ := runWithLoops(t, openHost(t, 0), "off", start+loop+"; out", "")
			for _, route := range routes {
				got, explanation := runWithLoops(t, dev, "always", start+route+"; out", loop)
				if got != want || !strings.HasPrefix(explanation, "It is compiled") {
					t.Errorf("%s\n%s\ngave %s, want %s%s", c, route, got, want, explanation)
				}
			}
		}
	})
}

// runWithLoops gives what a program shows, and then what explain says of a loop, if one is given.
func runWithLoops(t *testing.T, dev *graph.Device, loops, program, explained string) (shown, explanation string) {
	var output strings.Builder
	in, err := eval.New(eval.Options{OpenDevice: dev, Stdout: &output, Loops: loops})
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	if err := in.Run(t.Context(), "t", program); err != nil {
		t.Errorf("%v", err)
	}
	shown = output.String()
	output.Reset()
	if explained != "" {
		err = in.Workspace().Explain(t.Context(), explained, false)
	}
	if err := errors.Join(err, in.Workspace().Audit()); err != nil {
		t.Error(err)
	}
	return shown, output.String()
}

package eval_test

import (
	"errors"
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/lang"
)

// habitsPrelude runs before each line of testdata/habits.txt, and before each spelling that a hint gives.
const habitsPrelude = `seed(1); x = [3, 1, 2]; y = [4, 6, 5]; m = [[2, 1], [1, 3]]; n = 3; k = 2; i = 1; s = "a b"; l = ["b", "a"]
t = table(a=[2, 1, 3], b=["u", "v", "u"]); u = [1, 0, 0]; yes = true; no = false; fn f(x) = x * x`

// typed runs some text after the prelude.
func typed(t *testing.T, text string) (stdout, stderr string, err error) {
	stdout, stderr = noted(t, eval.Options{}, func(in *eval.Interpreter) {
		err = errors.Join(in.Run(t.Context(), "prelude", habitsPrelude), in.Run(t.Context(), "t", text))
	})
	return stdout, stderr, err
}

// messageOf leaves out the position and the excerpt.
func messageOf(text string) string {
	return regexp.MustCompile(`t:\d+:\d+: (.*)`).FindStringSubmatch(text + "t:0:0: ")[1]
}

// spellingIn gives the code that a message ends with, with what it lacks to stand alone.
func spellingIn(message string) (code string, found bool) {
	at := max(strings.LastIndex(message, "; write "), strings.LastIndex(message, ", write ")) + 1
	code = strings.NewReplacer("{ ... }", `{ print("body") }`, "{ ...;", "{ y = 1; z = 2;").Replace(message[at+1:])
	code = strings.TrimLeft(strings.TrimPrefix(code, "write "), "} ")
	switch {
	case strings.HasPrefix(code, "else"):
		code = "if false {} " + code
	case strings.HasPrefix(code, "catch"):
		code = `try { error("no") } ` + code
	}
	if strings.HasSuffix(code, "{") {
		code += ` print("body") }`
	}
	return code, at > 0
}

// transcript says what a line does, in the form of testdata/habits.txt.
func transcript(t *testing.T, line string) string {
	const longestResult = 70
	text := "> " + line + "\n"
	line, then, _ := strings.Cut(strings.ReplaceAll(line, "⏎", "\n"), " ⇒ ")
	stdout, stderr, err := typed(t, line+"\n"+then)
	if err != nil && strings.Contains(stderr, ": "+messageOf(err.Error())+"\n") {
		// The linter has foretold the error in the same words, perhaps with further unknown names. Other notes stay.
		stderr = regexp.MustCompile(`.*(is not defined|`+regexp.QuoteMeta(messageOf(err.Error()))+`).*\n`).ReplaceAllString(stderr, "")
	}
	message := messageOf(stderr)
	if message != "" {
		text += "~ " + message + "\n"
	}
	var syntax *lang.Error
	if errors.As(err, &syntax) && syntax.Incomplete {
		text += "… waits for more\n"
	}
	if err != nil {
		message = messageOf(err.Error())
		text += "! " + message + "\n"
		code, found := spellingIn(message)
		if !found {
			return text
		}
		stdout, _, err = typed(t, code+"\n"+then)
		if err != nil {
			return text + "!! " + messageOf(err.Error()) + "\n"
		}
	}
	result := strings.ReplaceAll(strings.TrimSuffix(stdout, "\n"), "\n", "⏎")
	if len(result) > longestResult {
		result = "(a picture or a page)"
	}
	return text + strings.TrimSpace("= "+result) + "\n"
}

func TestHabits(t *testing.T) {
	data, err := os.ReadFile("testdata/habits.txt")
	if err != nil {
		t.Fatal(err)
	}
	var all strings.Builder
	for entry := range strings.SplitSeq(strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n")), "\n\n") {
		got := entry + "\n"
		if line, isCase := strings.CutPrefix(strings.Split(entry, "\n")[0], "> "); isCase {
			t.Run("", func(t *testing.T) { got = transcript(t, line) })
		}
		if got != entry+"\n" && !slices.Contains(flag.Args(), "update") {
			t.Errorf("got\n%swant\n%s", got, entry)
		}
		all.WriteString(got + "\n")
	}
	if slices.Contains(flag.Args(), "update") {
		writeFile(t, "testdata/habits.txt", strings.TrimSuffix(all.String(), "\n"))
	}
}

// Every row of the table is reached, is not overtaken by a built-in of that name, and gives code that runs.
func TestForeignNames(t *testing.T) {
	data, err := os.ReadFile("internal/fault/foreign.txt")
	if err != nil {
		t.Fatal(err)
	}
	for row := range strings.Lines(string(data)) {
		names, ours, isRow := strings.Cut(strings.TrimSpace(row), "\t")
		if !isRow {
			continue
		}
		for _, name := range strings.Fields(names) {
			if strings.ContainsAny(name, "/=:") || strings.ContainsAny(name[:1], ".(") {
				continue // testdata/habits.txt has these
			}
			name = strings.TrimSuffix(name, "(")
			if _, _, err := typed(t, name+"(n)"); err == nil || !strings.Contains(err.Error(), "; ") || strings.Contains(err.Error(), "did you mean") {
				t.Errorf("%s(n): got %v, want the hint %s", name, err, ours)
			}
		}
		// What has "..." or NAME is filled in first, and what ends the program cannot show that it ran.
		if ours[0] == '-' || regexp.MustCompile(`\.\.\.\)|NAME|^exit|^error|number\(s\)|split\(s, l|by=s|save\(s`).MatchString(ours) {
			continue
		}
		if _, _, err := typed(t, strings.TrimPrefix(ours, "= ")); err != nil {
			t.Errorf("the hint for %s fails: %v", names, err)
		}
	}
}

func TestOnlyASlipGetsASuggestion(t *testing.T) {
	// None of these is in the table, so the rule alone must tell them from slips.
	const relatives = `log3 sinint cosint tanpi cotd secd cscd acotd erfcinv2 gammasgn rgamma
		multigammaln sums cumsum2 cummedian means median2 medfilt2 stds norms normest fft3 ffts nufft hfft ihfft fht sorts sortby argsorts
		ranges randw rands randperm2 trapz2 polyfitn polyfit2 interpn interpft convolve1d histogram3 splits rsplit joins zipf
		isinteger isnone plots plotyy bar3 images rounds signum floor2 modn dots det2 inv2 solveh eigvals2 triu_indices traces
		rank2 shapes tiles pads rolls finds fits maps loads saves dumps prints lists tables mins maxk mink cross2 cosm1 powm1`
	for _, name := range strings.Fields(relatives) {
		if _, _, err := typed(t, name+"(x)"); err == nil || strings.Contains(err.Error(), "did you mean") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	const slips = `tnah:tanh sqtr:sqrt lnspace:linspace linspase:linspace sinn:sin pritn:print prnit:print zeors:zeros zero:zeros maen:mean
		rnage:range lne:len reshpae:reshape transpoze:transpose sqry:sqrt cumsumm:cumsum histgram:histogram argmxa:argmax rehsape:reshape`
	for _, pair := range strings.Fields(slips) {
		slip, meant, _ := strings.Cut(pair, ":")
		if _, _, err := typed(t, slip+"(x)"); err == nil || !strings.Contains(err.Error(), "did you mean "+meant+"?") {
			t.Errorf("%s: got %v", slip, err)
		}
	}
}

func TestHabitsInHugeLines(t *testing.T) {
	for _, part := range []string{"1 + ", "x(", "'", "a <- ", "[1 2] ", "% ", "@(x) "} {
		if _, _, err := typed(t, "z = "+strings.Repeat(part, 1e6)+" ~= 1"); err == nil || len(err.Error()) > 1000 {
			t.Errorf("%q: got %.2000v", part, err)
		}
	}
	if _, _, err := typed(t, "z = ["+strings.Repeat("1, ", 1e5)+"1] .* 2"); err == nil || !strings.Contains(err.Error(), "elementwise") {
		t.Errorf("got %v, want the reason without the line", err)
	}
}

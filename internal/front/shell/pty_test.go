//go:build unix

package shell

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/front/session"
	"github.com/clrepl/clrepl/internal/scripttest"
)

const (
	up, left, del = "\x1b[A", "\x1b[D", "\x1b[3~"
	ctrlC, ctrlD  = "\x03", "\x04"
	ctrlR         = "\x12"
)

func pasted(text string) string { return "\x1b[200~" + text + pasteEnd }

func TestPromptShowsWhileTheDeviceOpens(t *testing.T) {
	s := launch(t, t.TempDir(), 80)
	s.until(session.FirstPrompt)
	s.press("6 * ")
	s.until(session.FirstPrompt + "6 * ")
	s.gate.Close()
	s.until("clrepl on host")
	if rest := s.until("\n"); !strings.Contains(rest, "f64") {
		t.Errorf("the banner ends in %q, without the default type", rest)
	}
	s.shows("7\r", ">>> 6 * 7\n42\n")
	s.press(ctrlD)
	s.exits(0)
}

func TestMissingDeviceEndsThePrompt(t *testing.T) {
	s := launch(t, t.TempDir(), 80, "SHELL_TEST_DEVICE=no-such-device")
	s.until(session.FirstPrompt)
	s.gate.Close()
	s.until(`no device "no-such-device"`)
	s.exits(2)
}

func TestEditingKeys(t *testing.T) {
	for _, width := range []uint16{0, 4, 80} {
		s := sit(t, t.TempDir(), width)
		s.shows(ctrlR+ctrlC+del+"\x001\x14\x14\r", ">>> 1\n1\n")
		s.shows("\x1a", "") // Ctrl-Z, with no job control here, only leaves raw mode and comes back
		s.shows("12x3"+left+left+del+"\r", ">>> 123\n123\n")
		s.shows("2\x1b[1~1\x1b[4~3"+del+"\x1b[15~\r", ">>> 123\n123\n")
		s.shows("12"+left+ctrlD+"\r", ">>> 1\n1\n")
		s.shows("(1\r", ">>> (1\n")
		s.shows(ctrlD, "\nprompt:1:3: found the end…\n…")
		s.shows("x = 1\x1b\rx + 1\r", ">>> x = 1\n... x + 1\n2\n")
		s.press("exit(3)\r")
		s.exits(3)
	}
}

func TestContinuationAndHistory(t *testing.T) {
	dir := t.TempDir()
	s := sit(t, dir, 80)
	s.shows("fn twice(x) {\r", ">>> fn twice(x) {\n")
	s.shows("return 2 * x }\r", "... return 2 * x }\n")
	s.shows("twice(\r", ">>> twice(\n")
	s.shows(ctrlC, "^C\n")
	s.shows("twice(4)\r", ">>> twice(4)\n8\n")
	s.shows(up+" +\r", ">>> twice(4) +\n")
	s.shows("1\r", "... 1\n9\n")
	s.shows(up+"\r", ">>> twice(4) +\n... 1\n9\n")
	s.press(":quit\r")
	s.exits(0)
	info, err := os.Stat(filepath.Join(dir, "history"))
	must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the history file has mode %v", info.Mode())
	}

	s = sit(t, dir, 80)
	s.shows(ctrlR+"RETURN\r", ">>> fn twice(x) {\n... return 2 * x }\n")
	s.shows("twice(5)\r", ">>> twice(5)\n10\n")
}

func TestPasting(t *testing.T) {
	s := sit(t, t.TempDir(), 80)
	s.shows("abc = 0\r", ">>> abc = 0\n")
	const script = "ab\t= 1\rif ab > 1 {\r\tprint(1)\r}\r# or\relse {\r\tprint(\"a\tb\")\r}\r"
	s.shows(pasted(script), ">>> ab  = 1\n…\n... }\na\tb\n")
	s.shows(pasted("1 +\t2")+"0\r", ">>> 1 +  20\n21\n")
	s.shows(pasted("y = 1\n:clear ab\ny + "), ">>> y = 1\n... :clear ab\n")
	s.shows("1\r", "... y + 1\n2\n")
	s.shows(pasted(">>> z = [1,\n... 2]\n>>> z\n[7, 7]\n"), "…\n[1, 2]\n")
	s.shows(pasted("len(["+strings.Repeat("1, ", 20_000)+"1])"), "…\n20001\n")

	s.press(script) // as from a terminal that does not bracket it
	s.until("\na\tb\r\n")
	s.answer()
	s.shows("ab\r", ">>> ab\n1\n")
}

func TestTabCompletes(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "a"+strings.Repeat("long", 30)), nil, 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "another"), nil, 0o600))
	s := sit(t, dir, 80)
	s.shows("velocity = [1]\r", "…")
	s.completes("1 + velo", "1 + velocity")
	s.completes("velocity.tan", "tan   tanh\r\n")
	s.completes(`load("a`, "long\r\nanother\r\n")
	s.shows("fn f(zebra) {\r", "…")
	s.completes("zeb", "zebra")
	s.shows("\tvelocity\r", ">>>   velocity\n[1]\n")
}

func TestATableFitsTheTerminal(t *testing.T) {
	s := sit(t, t.TempDir(), 80)
	s.shows("t = table(id=[1, 2], first=[1000, 2000], second=[1, 2] / 3, third=[0.5, 1], name=['ｶﾅｶﾅｶﾅ', 'b']); t\r",
		"…\nid  first    second  third  name\n 1   1000  0.333333    0.5  ｶﾅｶﾅｶﾅ\n 2   2000  0.666667      1  b\n")
	must(t, pty.Setsize(s.terminal, &pty.Winsize{Rows: 24, Cols: 24}))
	s.shows("t\r", "…\nid  first  ...  name\n 1   1000  ...  ｶﾅｶﾅｶﾅ\n 2   2000  ...  b\n(2 of 5 columns\nleft out: second, third;\n…")
	s.shows("show(t, rows=inf)\r", "…\nid  first    second\n 1   1000  0.333333\n 2   2000  0.666667\n\nid  third  name\n 1    0.5  ｶﾅｶﾅｶﾅ\n 2      1  b\n")
	s.shows("u = table(x=range(8))\r", "…")
	s.shows("print(7, u)\r", "…\n7\nx  [0, ..., 7] (8 f64)\n")
	s.shows("table(x=[1, 2] / 3e9, s=['a long cell', 'another'], n=1)\r", "…\nx  (2 f64)\ns  [\"a lo... (2 strings)\nn  1\n")
	s.shows("len(str(u))\r", "…\n27\n") // text does not depend on the window
}

func TestColourAndWrapping(t *testing.T) {
	s := sit(t, t.TempDir(), 20, "NO_COLOR=")
	s.shows("oops\r", "\x1b[1;32m>>> \x1b[0moops\n\x1b[31mprompt:1:1: oops is\nnot defined\x1b[0m\n…")
	s.shows("range(100, 108)\r", "…\n[100, 101, 102, 103,\n 104, 105, 106, 107]\n")

	s = sit(t, t.TempDir(), 80, "TERM=dumb", "NO_COLOR=")
	s.press("oops\r")
	if shown := s.until(session.FirstPrompt); !strings.Contains(shown, "not defined") || strings.Contains(shown, "\x1b") {
		t.Errorf("a dumb terminal showed %q", shown)
	}
}

func TestSyntaxIsColouredAsItIsTyped(t *testing.T) {
	s := sit(t, t.TempDir(), 80, "NO_COLOR=")
	s.press("if 1 # so")
	for _, word := range []string{"if", "1", "# so"} {
		s.until("m" + word + "\x1b[0m")
	}
}

func TestAnAnimationPlaysInPlace(t *testing.T) {
	s := sit(t, t.TempDir(), 80)
	s.press(`fn f(i) = plot([0, i], title=format("frame %d", i)); animate(f, 2)` + "\r")
	s.until("frame 0")
	if between := s.until("frame 1"); strings.Count(between, up) != strings.Count(between, "\n") {
		t.Errorf("the second frame does not start where the first did: %q", between)
	}
}

func TestCtrlCKeepsTheVariables(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		dir := t.TempDir()
		s := sit(t, dir, 80, "SHELL_TEST_DEVICE="+scripttest.Choice(dev), "CLREPL_CACHE=", "POCL_KERNEL_CACHE=0")
		s.shows("v = [1, 2, 3]; big = zeros(1e6); sync(); save('big.npy', big)\r", "…")
		for _, endless := range []string{
			"while true {}",
			"while true { print(sum(gamma(rand(1e10)))) }", // a build, and then a long kernel
			"while true { big = load('big.npy') }",
			"while true { save('big.npy', big) }",
		} {
			s.press(`print("under" + "way"); ` + endless + "\r")
			s.until("underway")
			s.press(ctrlC)
			if shown := s.answer(); !strings.Contains(shown, "interrupted") {
				t.Errorf("%s: Ctrl-C showed %q", endless, shown)
			}
			s.shows("print(v, len(big), len(load('big.npy')))\r", "…\n[1, 2, 3] 1000000 1000000\n")
		}
		if entries, _ := os.ReadDir(dir); len(entries) != 2 {
			t.Errorf("found %v, want only the array and the history", entries)
		}
	})
}

func TestTourWaitsForEnter(t *testing.T) {
	s := sit(t, t.TempDir(), 80)
	s.shows("v = 'mine'\r", "…")
	s.shows(":tour\r", "…\n1/… Vectors\n…")
	s.shows("max(v)\r", "tour> max(v)\n16\n")
	s.shows("\r", "…\n2/…\n…")
	s.shows(ctrlD, "…\nThe tour is over…\n")
	s.shows("v\r", ">>> v\nmine\n")
}

func TestAnEditorHasTheTerminalToItself(t *testing.T) {
	s := sit(t, t.TempDir(), 80, `EDITOR=sh -c 'echo editing; read line; echo "$line" >> "$0"'`)
	s.shows("x = 4\r", ">>> x = 4\n")
	s.press(":edit\r")
	s.until("editing")
	s.press("x * 11\r")
	s.until("44\r\n")
	s.until(session.FirstPrompt)
	s.press(up)
	s.until("x = 4↵x * 11")
}

func TestCtrlDLeavesDebugFirst(t *testing.T) {
	s := sit(t, t.TempDir(), 80)
	s.press("fn f(secret) = secret[1]; f(42)\r")
	s.answer()
	s.press(":debug\r")
	s.until(debugPrompt)
	s.press("secr\t\r")
	s.until("42\r\n")
	s.until(debugPrompt)
	s.press(ctrlD)
	s.until(session.FirstPrompt)
	s.press(ctrlD)
	s.exits(0)
}

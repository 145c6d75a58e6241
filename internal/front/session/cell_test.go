package session

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/eval"
)

func TestCompletionSeesTheLinesAbove(t *testing.T) {
	s, _ := newHostSession(t)
	for before, want := range map[string]string{
		"zebra = 1\nzeb":                                    "zebra",
		"zeb, (zebra, zebu) = f()\n1 + zebr":                "zebra",
		"zèbre = 1\r\nzè":                                   "zèbre",
		"for zebra, zebu in pairs {\n  zeb":                 "zebra zebu",
		"try { 1 } catch zebra {\n  zeb":                    "zebra",
		"fn f(zebra, zebu = zebec) {\n  zebub = 1\n  zeb":   "zebra zebu zebub",
		"fn f(zebra) {\n  if true { zebu = 1 }\n}\nzeb":     "",
		"fn f(zebra) =\n  zeb":                              "zebra",
		"fn f(zebra) = 1, 2\nzeb":                           "",
		"map(fn(zebra) =\n  zeb":                            "zebra",
		"map(fn(zebra) = 1,\n  zeb":                         "",
		"fn zebra(x) = x\nzeb":                              "zebra",
		"fn zeb":                                            "",
		"f(zebra=1)\nt.zebu = 2\nzebec == 3\nzeb":           "",
		"# zebra = 1\n\"zebu = 1\"\n// zebec = 1\nzeb":      "",
		"mean(x,\n  ski":                                    "skipnan=",
		"mean(x, # it's (so\n  7 // (2), \")\",\n  ski":     "skipnan=",
		"mean(x)\nskipn":                                    "",
		"fn f(a, zebra = 1, *, zebu) = a\nf(1,\n  zeb":      "zebra= zebu=",
		"fn mean(x) = x\nmean(x, skipn":                     "",
		"t = table(zebra=[1],\n  zebu=f(zebec=1))\nt.zeb":   "zebra zebu",
		"t = table(zebra=[1])\nt[\"z":                       "zebra",
		"zebra = 1\nprint(f\"{zeb":                          "zebra",
		"s = \"\"\"\nlinsp":                                 "",
		"s = \"\"\"\n(\"\"\"; r = r\"\\\"; t = \"\nlinsp":   "linspace",
		"zebra = 1\n:vars\nzeb":                             "zebra",
		"zebra = 1\n:time f(1,\n  zeb":                      "zebra",
		"x = 1\n:dev":                                       ":device :devices",
		"x = 1\n:time":                                      ":time",
		"v[1\n:linsp":                                       "linspace",
		")]} = in fn ( = * catch\n}}) fn() fn = { }\nlinsp": "linspace",
	} {
		if _, choices := s.Complete(before); strings.Join(choices, " ") != want {
			t.Errorf("%q: got %q, want %s", before, choices, want)
		}
		for end := range before { // whatever is typed, it must not fail
			s.Inspect(before[:end], before[end:])
		}
	}
}

func TestInspectionSeesTheLinesAbove(t *testing.T) {
	s, _ := newHostSession(t)
	must(t, s.Execute(t.Context(), "fn twice(old) = 0; n = 5"))
	for entry, want := range map[string]string{ // | is the cursor
		"linspace(0,\n  1, |)":                                 "linspace(",
		"linspace(f(0), # (\n  unknown(|":                      "linspace(",
		"# Doubles it.\nfn twice(x, k = 2) = k * x\ntwice(\n|": "fn twice(x, k = 2)\n  Doubles it.\n",
		"fn thrice(x) {\n  return 3 * x\n}\nthr|ice(1)":        "fn thrice(x)\n",
		"rate = 0.5 # a year\n2 * ra|te":                       "rate = 0.5 # a year\n",
		"n = 5\nn|":                                            "n: number 5\n",
		"fn f(n) {\n  return n|":                               "fn f(n) {\n",
		"x = 1\n:va|rs":                                        ":vars",
		"x = 1\n:time linspace(0,\n|":                          "linspace(",
		"linspace(0, 1)\n|":                                    "",
	} {
		before, after, _ := strings.Cut(entry, "|")
		if got := s.Inspect(before, after); !strings.HasPrefix(got, want) || (got == "") != (want == "") {
			t.Errorf("%q: got %q, want %q", entry, got, want)
		}
	}
}

func TestAnErrorUnderACommandHasItsPlaceInTheCell(t *testing.T) {
	s, _ := newHostSession(t)
	s.Name = "In[7]"
	must(t, os.WriteFile("faulty.clv", []byte("\n1 + oops"), 0o600))
	for entry, want := range map[string]string{
		"x = 1\n:time 1 + oops":                   "In[7]:2:11: oops is not defined\n  :time 1 + oops\n            ^",
		"\n\n  :time   1 + oops  \n":              "In[7]:3:15: oops",
		"x = 1\n:time sum([1,\n  oops])":          "In[7]:3:3: oops",
		"x = 1\n:time 1 +* 2":                     "In[7]:2:10: ",
		":vars\n:explain 'é' + oops":              "In[7]:2:16: oops",
		":vars\n:explain for i in oops { x = i }": "In[7]:2:19: oops",
		":vars\n:explain 1; 2":                    "In[7]:2:1: explain takes one",
		":vars\n:source oops + 1":                 "In[7]:2:9: oops",
		":vars\n:time 1\noops":                    "In[7]:3:1: oops",
		":vars\nfn f() = oops\n:time f()":         "In[7]:2:10: oops is not defined\n  fn f() = oops\n           ^\n  in f, called at In[7]:3:7",
		":vars\n:time f(1,\n2}":                   "In[7]:3:2: found '}', wanted ')' to close the '(' on line 2",
		"x = 1\n:run faulty.clv":                  "faulty.clv:2:5: oops",
		"x = 1\n:run missing.clv":                 "In[7]:2:1: open missing.clv",
		"x = 1\n :nosuch":                         "In[7]:2:2: there is no command",
	} {
		if err := s.Execute(t.Context(), entry); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", entry, err, want)
		}
	}
	var exit *eval.ExitError
	if err := s.Execute(t.Context(), ":quit"); !errors.As(err, &exit) {
		t.Errorf(":quit gave %v", err)
	}
	s.Name = ""
	if err := s.Execute(t.Context(), ":time oops"); err == nil || !strings.HasPrefix(err.Error(), "prompt:1:7: oops") {
		t.Errorf("at the prompt, got %v", err)
	}
}

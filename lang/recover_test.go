package lang

import (
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTheParserGoesOnAfterAFault(t *testing.T) {
	for _, c := range []struct{ text, places, trees string }{
		{"a = ; b = 1; c = )", "1:5 1:18", "(broken a) (= (, b) (, 1)) (broken c)"},
		{"a = f(1, 2\nb = 3", "2:1", "(broken a) (= (, b) (, 3))"},
		{"a = f(1,\nb = 3\nc = 4", "3:1", "(broken a b) (= (, c) (, 4))"},
		{"a = [1 2,\n  x, y]\nb", "1:8", "(broken a x y) b"},
		{"a = [\n1 2,\n3 4\n5 6\n]\nb", "2:3", "(broken a) b"},
		{"a = [1, 2; 3, 4]\nb", "1:10", "(broken a) b"},
		{"a = 1 2 +\n  3\nb", "1:7", "(broken a) b"},
		{"a = {\n  \"k\": 1,\n}\nb", "1:5", "(broken a) b"},
		{"print(\"a)\nb", "1:7", "(broken) b"},
		{"a = f\"{1 +} {\"\nb", "1:11", "(broken a) b"},
		{"if a { f() }\n$\nb = 2x", "2:1 3:5", "(if a (block (call f))) (broken) (broken b)"},
		{"if a { print(\"x) }\nb", "1:14", "(if a (block (broken))) b"},
		{"fn f(a) {\n  b = a +* 2\n  return b\n}", "2:10", "(fn f (, a) (block (broken b) (return b)))"},
		{"fn f(a) {\n  b = g(a\n}\nc", "3:1", "(fn f (, a) (block (broken b))) c"},
		{"fn f(a b) {\n  c = )\n  return c\n}", "1:8 2:7", "(broken f a b (block (broken c) (return c)))"},
		{"fn f(a) { a + 1 }", "1:13", "(fn f (, a) (block (+ a 1)))"},
		{"for i in range(3 {\n  break\n}\nb", "1:18", "(broken i (block (break))) b"},
		{"if a { b = ) } else if c = 1 { d() }\nelse { e() }\nf", "1:12 1:26", "(broken a (block (broken b)) c (block (call d)) (block (call e))) f"},
		{"if a\n  b()\n  c()\n}\nd", "2:3", "(broken a (block (call b) (call c))) d"},
		{"def f(x):\n    y = x\n    return y\nb", "1:5", "(broken def f x (block (= (, y) (, x)) (return y))) b"},
		{"for i = 1:3\n  f(i)\nend\nb", "1:7", "(broken i (block (call f i))) b"},
		{"a = map(fn(x) {\n  return x\n} v)\nb", "3:3", "(broken a x (block (return x)) v) b"},
		{"fn f(a) {\n  if a {\n    b = 1\n", "3:10", "(fn f (, a) (block (if a (block (= (, b) (, 1))))))"},
		{"fn f(a) {\n  if a return 1 }\n  return 2\n}", "2:8", "(fn f (, a) (block (broken a) (return 2)))"},
		{"fn f(a) {\n  b {= 1\n}\nc", "2:5", "(fn f (, a) (block (broken b))) c"},
		{"if f(\"a) {\n  b = 1\n}\nc", "1:6", "(broken (block (= (, b) (, 1)))) c"},
		{"}\na", "1:1", "(broken) a"},
		{"a = \"\"\"text\nb = )", "1:5", "(broken a)"},
		{strings.Repeat("if a {\n", 600) + strings.Repeat("}\n", 600) + "b = )", "501:4 1201:5", ""},
	} {
		statements, faults := ParseAll(&Source{Text: c.text})
		var places, trees []string
		for _, fault := range faults {
			places = append(places, fault.Position.String()[1:])
		}
		for _, s := range statements {
			trees = append(trees, s.Node.String())
		}
		if strings.Join(places, " ") != c.places || c.trees != "" && strings.Join(trees, " ") != c.trees {
			t.Errorf("%.60q has faults at %v and gives %.200s", c.text, places, strings.Join(trees, " "))
		}
	}
}

func TestParseAllAgreesWithParse(t *testing.T) {
	pieces := append(strings.Fields(`fn if else for in while try catch return break a b f( ( ) [ ] { { } } = , ; : + . ... 1 2x $ " """ f" "s" // # \ end`), "\n", "\n", "\n  ", "\r", " ", "\xff")
	rapid.Check(t, func(t *rapid.T) {
		for range 30 {
			source := &Source{Text: strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 30).Draw(t, "pieces"), " ")}
			_, err := Parse(source)
			statements, faults := ParseAll(source)
			isAmong := err == nil && faults == nil
			for _, fault := range faults {
				first := (*Error)(nil)
				isAmong = isAmong || errors.As(err, &first) && *first == *fault
			}
			whole := ""
			for _, s := range statements {
				whole += s.Text
			}
			if !isAmong || statements != nil && whole != source.Text {
				t.Fatalf("%q: Parse gives %v, and ParseAll %v for %q", source.Text, err, faults, whole)
			}
		}
	})
}

func TestPlacesFarIntoAText(t *testing.T) {
	text := byteOrderMark + strings.Repeat("é = 1\r\n", 100) + strings.Repeat("a\r", 100) + strings.Repeat("😀", 1000) + "$"
	if got := (Position{&Source{Name: "t", Text: text}, len(text) - 1}).String(); got != "t:201:1001" {
		t.Errorf("the place is %s", got)
	}
}

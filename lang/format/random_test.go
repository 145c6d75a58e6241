package format

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/clrepl/clrepl/lang"
)

// grammar gives the ways to write each kind of thing; the first of each names no thing that leads back to it.
// A ~ is where a line may break, and a ¶ is between statements.
func grammar() map[string][]string {
	return map[string][]string{
		"Program":    {"<Top>", "~<Top>¶<Top>¶<Top>¶"},
		"Top":        {"<Value>", "<Value>;", "<Statement>", "<Statement>", "fn f<Parameters> = ~<Value>, ~<Value>", "fn g<Parameters> ~<Body>"},
		"Parameters": {"()", "(~a, ~b ~= ~<Value>, ~c..., d = 1~)", "(*, a,~)", "(a, ~*, ~b = <Value>)"},
		"Body":       {"{}", "{~return <Value>~}", "{~<Statement>¶return¶}", "{¶<Statement>¶return <Value>, ~<Value>}"},
		"Block":      {"{~}", "{~<Statement>~}", "{~<Statement>¶<Statement>¶}"},
		"Statement": {
			"x = 1", "x = ~<Value>", "a.b[<Subscript>] -= ~<Value>", "(a, ~b) = <Value>, ~<Value>", "print(~<Value>~)",
			"if <Value> ~<Block>", "if <Value> <Block> ~else if <Value> <Block> ~else ~<Block>", "while <Value> {~break¶continue~}",
			"for i, (j, ~k) in <Value> ~<Block>", "unchecked parallel for (i) in <Value> <Block>", "try ~<Block> ~catch e ~<Block>",
		},
		"Value": {"<Sum>", "<Sum>", "<Sum> not in ~<Sum>", "<Sum> <= ~<Sum> && ~not <Sum>", "<Sum> if <Sum> else ~<Value>", "fn<Parameters> = ~<Value>"},
		"Sum":   {"<Operand>", "<Operand>", "-<Sum>", "+<Sum>", "!<Sum>", "<Sum> - ~<Sum>", "<Sum> / ~<Sum>", "<Operand>^~<Sum>", "<Operand>**<Sum>"},
		"Operand": {
			"<Atom>", "<Atom>", "<Atom>", "(~<Value>~)", "(<Sum> ~- <Sum>)", "(<Operand> ~.~T)", "<Operand> .e5", "<Operand> .m(~<Value> ...~)",
			"<Operand>(~<Value>, ~k~=~<Value>~)", "<Operand>[~<Subscript>, ~<Subscript>~]", "[~<Value>, ~<Value> ...,~]", "[[<Value>, ~1], ~[~2, 3]~]",
			"[~<Value> ~for a, b in <Sum> ~if <Sum>~]", "fn<Parameters> ~<Body>", `f"""{ <Sum> = :>{ <Atom> }} """`,
		},
		"Subscript": {":", "...", "<Value>", "<Value>~:~<Value>", "::<Value>"},
		"Atom":      {"x", "größe", "try", "r", "true", "2", "2.", ".5", "1_0e-3", "0xFF", "2j", `' # '`, `r"\ // "`, "\"\"\" \n\n\n\t} \"\"\"", "[]"},
	}
}

type generator struct {
	*rand.Rand
	grammar map[string][]string
	places  *regexp.Regexp
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func (g generator) write(kind string, depth int) string {
	form := g.grammar[kind][0]
	if depth > 0 {
		form = pick(g.Rand, g.grammar[kind]...)
	}
	return g.places.ReplaceAllStringFunc(form, func(place string) string {
		comment := fmt.Sprint(" # note  ", g.IntN(1000))
		lineBreak := pick(g.Rand, "\n", "\n", "\r\n", "\r", "\n\n\n", comment+"\n", "\n\n"+comment+"\n\n")
		switch place {
		case "~":
			return pick(g.Rand, "", "", "", lineBreak)
		case "¶":
			return pick(g.Rand, "; ", lineBreak, lineBreak, "; // it's {\n")
		}
		return g.write(strings.Trim(place, "<>"), depth-1)
	})
}

// parsed is all that formatting must keep of a program.
type parsed struct {
	trees    []string
	tokens   []lang.Token
	gaps     []string // before each token, and after the last
	contents []string // the tokens and the comments, in order
}

func parse(t *testing.T, text string) (p parsed) {
	t.Helper()
	statements, tokens, err := lang.ParseWithTokens(&lang.Source{Name: "t", Text: text})
	if err != nil {
		t.Fatalf("%v\nin\n%s", err, text)
	}
	for _, statement := range statements {
		p.trees = append(p.trees, fmt.Sprint(statement.Node, statement.Shows))
	}
	p.tokens = tokens
	end := 0
	for _, token := range append(tokens, lang.Token{Offset: len(text)}) {
		gap := text[end:token.Offset]
		for line := range strings.FieldsFuncSeq(gap, func(r rune) bool { return r == '\n' || r == '\r' }) {
			if comment := strings.TrimSpace(line); comment != "" {
				p.contents = append(p.contents, comment)
			}
		}
		p.gaps, p.contents, end = append(p.gaps, gap), append(p.contents, token.Text), token.End()
	}
	return p
}

// respaced writes a program with other spaces and indentation, and the same line breaks.
func (p parsed) respaced(random *rand.Rand) string {
	var text strings.Builder
	space := func() string { return pick(random, "", "", " ", "   ", "\t") }
	openBrackets, previous, afterSpace := 0, lang.Token{}, false
	for i, token := range append(p.tokens, lang.Token{}) {
		gap := space()
		switch {
		case strings.ContainsAny(p.gaps[i], "\r\n#/"):
			lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(p.gaps[i]), "\n")
			for j, line := range lines {
				lines[j] = space() + strings.TrimSpace(line) + space()
			}
			gap = strings.Join(lines, "\n")
		case openBrackets > 0 && (token.Text == "(" || token.Text == "["): // [f (x)] is refused
			gap = p.gaps[i]
			if afterSpace && (previous.Text == "+" || previous.Text == "-") {
				gap += " "
			}
		case runTogether(previous, token), afterSpace && (previous.Text == "+" || previous.Text == "-"): // and so is [a -b]
			gap += " "
		}
		text.WriteString(gap + token.Text)
		switch token.Text {
		case "[":
			openBrackets++
		case "]":
			openBrackets--
		}
		previous, afterSpace = token, gap != ""
	}
	return text.String()
}

// runTogether reports whether two tokens might be read as one.
func runTogether(a, b lang.Token) bool {
	last, _ := utf8.DecodeLastRuneInString(a.Text)
	first, _ := utf8.DecodeRuneInString(b.Text)
	inWord := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	return a.IsNumber() && (first == '.' || inWord(first)) || inWord(last) && inWord(first)
}

func checkProperties(t *testing.T, random *rand.Rand, text string) {
	t.Helper()
	result := formatted(t, text)
	before, after := parse(t, text), parse(t, result)
	respaced := before.respaced(random)
	withLF := strings.NewReplacer("\r\n", "\n").Replace
	switch {
	case !slices.Equal(before.trees, after.trees):
		t.Fatalf("the tree has changed, from\n%s\nto\n%s", text, result)
	case !slices.Equal(before.contents, after.contents):
		t.Fatalf("a token or a comment has changed, from\n%s\nto\n%s", text, result)
	case formatted(t, result) != result:
		t.Fatalf("a second run changes\n%s\nto\n%s", result, formatted(t, result))
	case withLF(formatted(t, respaced)) != withLF(result):
		t.Fatalf("with other spaces,\n%s\nbecomes\n%s", result, formatted(t, respaced))
	}
}

func TestRandomProgramsKeepTheirMeaning(t *testing.T) {
	g := generator{grammar: grammar(), places: regexp.MustCompile(`<[A-Z]\w+>|~|¶`)}
	for seed := range uint64(3000) {
		g.Rand = rand.New(rand.NewPCG(seed, 0))
		checkProperties(t, g.Rand, g.write("Program", 7))
	}
}

func TestOurProgramsKeepTheirMeaning(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, file := range readFiles(t, "std/*.clv", "examples/*.clv", "examples/*/*.clv", "bench/work/*.clv") {
		checkProperties(t, random, file.Text)
	}
	// Some cases of these files are meant not to parse.
	for _, file := range readFiles(t, "eval/testdata/*.clv") {
		for text := range strings.SplitSeq(file.Text, "\n\n") {
			if _, err := lang.Parse(&lang.Source{Text: text}); err == nil {
				checkProperties(t, random, text)
			}
		}
	}
}

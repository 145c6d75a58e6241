package lang

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

// written is some text with the tree that it must give. It may stand without parentheses where its level is wanted, or a looser one.
type written struct {
	text, tree string
	level      int
}

const (
	looseLevel   = 0 // of a conditional and a lambda
	operandLevel = powerLevel + 1
)

// form is a way to write an expression. In its text, a digit between angle brackets is an operand of at least that level,
// and in its tree each $ is that of an operand, by its place in the text.
type form struct {
	text, tree string
	level      int
}

func forms() []form {
	return []form{
		{"<1> or <2>", "(or $0 $1)", orLevel},
		{"<2> and <3>", "(and $0 $1)", andLevel},
		{"not <3>", "(not $0)", notLevel},
		{"<5> <= <5>", "(<= $0 $1)", compareLevel},
		{"<5> in <5>", "(in $0 $1)", compareLevel},
		{"<5> not in <5>", "(not in $0 $1)", compareLevel},
		{"<5> - <6>", "(- $0 $1)", sumLevel},
		{"<6> * <7>", "(* $0 $1)", productLevel},
		{"-<7>", "(- $0)", signLevel},
		{"<9>^<7>", "(^ $0 $1)", powerLevel},
		{"<1> if <1> else <0>", "(if-else $1 $0 $2)", looseLevel},
		{"fn(a, b = <0>, c...) = <0>", "(fn (, a (b= $0) (spread c)) (block (return $1)))", looseLevel},
		{"fn() {\n a.b[0] *= <0>\n try { return <0> }\n catch e { for i, (j, k) in <0> {} } }",
			"(fn (,) (block (*= (, (index (.b a) 0)) (, $0)) (try e (block (return $1)) (block (for $2 (block) (, i (, j k)))))))", operandLevel},
		{"<9>(<0>..., k=<0>)", "(call $0 (spread $1) (k= $2))", operandLevel},
		{"<9>[<0>:, ..., <0>]", "(index $0 (slice $1 _ _) ... $2)", operandLevel},
		{"<9>.T[0]", "(index (.T $0) 0)", operandLevel},
		{"[<0>, <0>...]", "(array $0 (spread $1))", operandLevel},
		{"(<0>, <0>)", "(tuple $0 $1)", operandLevel},
		{"[<0> for a in <1> if <1>]", "(each $1 (fn (, a) (block (if $2 (block (return $0))))) a)", operandLevel},
		{"g(<0> for a, b in <1> for c in <1>)", "(call g (each $1 (fn (, a b) (block (return (each $2 (fn (, c) (block (return $0))) c)))) (, a b)))", operandLevel},
		{`f"""a{ <0> :>{ <0> }}"""`, `(f-string "a" ({} $0 (f-string ">" ({} $1 (f-string)))))`, operandLevel},
	}
}

func randomExpression(random *rand.Rand, depth int) written {
	if depth == 0 || random.IntN(5) == 0 {
		return []written{{"x", "x", operandLevel}, {"2j", "2i", operandLevel}, {"try", "try", operandLevel}, {"'}'", `"}"`, operandLevel}, {"7", "7", operandLevel}}[random.IntN(5)]
	}
	f := forms()[random.IntN(len(forms()))]
	var trees []string
	text := regexp.MustCompile(`<\d>`).ReplaceAllStringFunc(f.text, func(place string) string {
		x := randomExpression(random, depth-1)
		trees = append(trees, fmt.Sprint("$", len(trees)/2), x.tree)
		if x.level < int(place[1]-'0') || random.IntN(9) == 0 {
			return "(" + x.text + ")"
		}
		return x.text
	})
	return written{text, strings.NewReplacer(trees...).Replace(f.tree), f.level}
}

func TestRandomExpressionsGiveTheirTrees(t *testing.T) {
	for seed := range uint64(3000) {
		x := randomExpression(rand.New(rand.NewPCG(seed, 0)), 3)
		statements, err := parse("y = " + x.text)
		if want := "(= (, y) (, " + x.tree + "))"; err != nil || len(statements) != 1 || statements[0].Node.String() != want {
			t.Fatalf("seed %d: %s\ngave %v, %v\nwant %s", seed, x.text, statements, err, want)
		}
	}
}

// Whatever is cut off a program, the parser must answer with a tree or with a position.
func TestEveryPrefixIsParsedOrRefused(t *testing.T) {
	for seed := range uint64(100) {
		text := randomExpression(rand.New(rand.NewPCG(seed, 1)), 3).text
		for end := range len(text) {
			if _, err := parse(text[:end]); err != nil && !strings.HasPrefix(err.Error(), "t:") {
				t.Fatalf("%q gave %v", text[:end], err)
			}
		}
	}
}

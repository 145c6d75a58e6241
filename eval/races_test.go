package eval_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// A parallel for that ends without an error must give what a plain loop gives in any order.
func TestALoopThatPassesItsCheckDoesNotDependOnOrder(t *testing.T) {
	b, random := newBench(t, openHost(t, 0)), rand.New(rand.NewPCG(2, 5))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	element := func() string {
		return "v[" + pick("p[i]", "p[i + 4]", "k[i]", "i", "i + a", "a * i + j", "a * j + i", "3 - i", "p[3 * i + j]", "k[i] + j", "a", "i - a") + "]"
	}
	statement := func() string {
		term := pick("1", "i", "k[i]", "j", element(), element()+" + 1")
		target := element()
		s := pick(target+" = "+term, target+" = "+term, target+" += "+term, target+" = max("+target+", "+term+")", target+" = 2 * "+target, "w[i] += "+element())
		return pick(s, s, "if i % 2 == 0 { "+s+" }")
	}
	passed, raced := 0, 0
	for round := range 600 {
		body := pick(statement(), statement()+"; "+statement())
		inner := pick("for j in range(1)", "for j in range(2)", "parallel for j in range(2)")
		b.run(fmt.Sprintf("seed(%d); p = permutation(40); k = randint(0, 12, 4); a = %d; start = f64(randint(0, 3, 40)); v = start; w = zeros(4)", round, 1+random.IntN(5)))
		loop := fmt.Sprintf("parallel for i in range(4) { %s { %s } }", inner, body)
		if err := b.Enter(t.Context(), loop); err != nil {
			raced++
			if !strings.Contains(err.Error(), "the iteration with") {
				t.Fatalf("%s: %v", loop, err)
			}
			continue
		}
		passed++
		b.run("got = concat(v, w)")
		for _, order := range []string{"[0, 1, 2, 3]", "[3, 2, 1, 0]", "[2, 0, 3, 1]"} {
			plain := strings.Replace(inner, "parallel for j in range(2)", "for j in "+pick("[0, 1]", "[1, 0]"), 1)
			b.run(fmt.Sprintf("v = start; w = zeros(4); for i in %s { %s { %s } }", order, plain, body))
			b.run(fmt.Sprintf("assert(all(got == concat(v, w)), %q)", loop))
		}
	}
	if passed < 150 || raced < 150 {
		t.Errorf("%d loops passed and %d raced; wanted many of each", passed, raced)
	}
}

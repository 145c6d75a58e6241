package nest

import (
	"math/rand/v2"
	"testing"
)

func TestSolvableAgreesWithTryingEveryValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		terms, sums := make([]Unknown, 1+random.IntN(4)), map[int64]bool{0: true}
		for i := range terms {
			least := random.Int64N(2)
			terms[i] = Unknown{random.Int64N(41) - 20, least, least + random.Int64N(4)}
			more := map[int64]bool{}
			for sum := range sums {
				for x := least; x <= terms[i].Most; x++ {
					more[sum+x*terms[i].Factor] = true
				}
			}
			sums = more
		}
		if total := random.Int64N(81) - 40; Solvable(terms, total) != sums[total] {
			t.Fatalf("%v adding up to %d: want %t", terms, total, sums[total])
		}
	}
}

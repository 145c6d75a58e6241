package optimize

import (
	"math"
	"testing"
)

// lehmer is a positive definite matrix, row by row.
func lehmer(n int) (matrix []float64) {
	for i := range n {
		for j := range n {
			matrix = append(matrix, float64(min(i, j)+1)/float64(max(i, j)+1))
		}
	}
	return matrix
}

// Each step takes about n³ operations, so a poll for each column leaves about n² between two.
func TestLongStepsPoll(t *testing.T) {
	const n = 40
	var polls int
	poll := func() { polls++ }
	linear, _ := FromNormalEquations(lehmer(n), make([]float64, n), 0x1p-53, poll)
	d, changes := linear.normalized(upTo(n)), linear.Columns
	for j := range changes {
		changes[j] = lehmer(n)[j*n:][:n]
	}
	for name, step := range map[string]func(){
		"cholesky":   func() { cholesky(lehmer(n), n, poll) },
		"decompose":  func() { linear.decompose(upTo(n), linear.lengths()) },
		"covariance": func() { d.covariance() },
		"inverse":    func() { inverseOf(changes, poll) },
	} {
		polls = 0
		step()
		if polls < n {
			t.Errorf("%s polled %d times for %d columns", name, polls, n)
		}
	}
}

func TestFromProbesInvertsAHessianOfAnyScale(t *testing.T) {
	// The Hessian is [[2e24, 1], [1, 2e-24]].
	found, ok := FromProbes([]float64{1e-12, 1e12}, [][]float64{{2e12, 1e-12}, {1e12, 2e-12}}, 1, 0x1p-53, func() {})
	if !ok {
		t.Fatal("it overflowed")
	}
	for i, want := range []float64{2e-24 / 3, -1.0 / 3, -1.0 / 3, 2e24 / 3} {
		if math.Abs(found.Inverse[i]/want-1) > 1e-9 {
			t.Errorf("element %d of the inverse is %g, want %g", i, found.Inverse[i], want)
		}
	}
	if ratio := found.Flattest[1] / found.Flattest[0]; math.Abs(ratio/-1e24-1) > 1e-9 {
		t.Errorf("the flattest move is %g, want the parts in the ratio -1e24", found.Flattest)
	}
}

package eval_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// This file is the reference for the library's functions, in the plainest Go.

func pick(cond bool, a, b int64) int64 {
	if cond {
		return a
	}
	return b
}

type binaryFunction struct {
	name string
	of   func(x, y int64) int64
}

func (g *programMaker) elementwise() binaryFunction {
	functions := []binaryFunction{
		{"add", func(x, y int64) int64 { return x + y }},
		{"sub", func(x, y int64) int64 { return x - y }},
		{"scale", func(x, y int64) int64 { return x * y }},
		{"minimum", func(x, y int64) int64 { return min(x, y) }},
		{"maximum", func(x, y int64) int64 { return max(x, y) }},
	}
	return functions[g.IntN(len(functions))]
}

func total(x []int64) (sum int64) {
	for _, element := range x {
		sum += element
	}
	return sum
}

// libraryCall keeps the length of x and y, which is not 0. In its texts N is that length.
func (g *programMaker) libraryCall(a, b vector) vector {
	x, y, n := a.elements, b.elements, len(a.elements)
	sorted := slices.Sorted(slices.Values(x))
	order := mapped(n, func(i int) int64 { return int64(i) })
	slices.SortStableFunc(order, func(i, j int64) int { return cmp.Compare(x[i], x[j]) })
	running, least, most := slices.Clone(x), sorted[0], sorted[n-1]
	var split []int64
	for i := 1; i < n; i++ {
		running[i] += running[i-1]
	}
	for _, wanted := range []bool{true, false} {
		for i := range x {
			if y[i] > 0 == wanted {
				split = append(split, x[i])
			}
		}
	}
	outside := func(i int) int64 { return pick(i >= 0, x[max(i, 0)], 0) }
	sum, first := total(x), int64(slices.Index(x, most))
	calls := []struct {
		text    string
		element func(i int) int64
	}{
		{"round(3 * tanh(X))", func(i int) int64 { return int64(math.Round(3 * math.Tanh(float64(x[i])))) }},
		{"where(X < Y, -X, abs(Y))", func(i int) int64 { return pick(x[i] < y[i], -x[i], max(y[i], -y[i])) }},
		{"clamp(X, -3, 4) + mod(Y, 5)", func(i int) int64 { return min(max(x[i], -3), 4) + (y[i]%5+5)%5 }},
		{"imag(complex(X, Y) * 2i) + real(conj(complex(Y, X)))", func(i int) int64 { return 2*x[i] + y[i] }},
		{"f32(i64(X) * 2) + (Y > 0)", func(i int) int64 { return 2*x[i] + pick(y[i] > 0, 1, 0) }},
		{"Y + sum(X)", func(i int) int64 { return y[i] + sum }},
		{"Y + max(X) - min(X) + argmax(X)", func(i int) int64 { return y[i] + most - least + first }},
		{"Y + 2 * median(X)", func(i int) int64 { return y[i] + sorted[n/2] + sorted[(n-1)/2] }},
		{"sum([X, Y, X], axis=0)", func(i int) int64 { return 2*x[i] + y[i] }},
		{"max(transpose([X, Y]), axis=1)", func(i int) int64 { return max(x[i], y[i]) }},
		{"([[1, 2], [3, -1]] @ [X, Y])[1]", func(i int) int64 { return 3*x[i] - y[i] }},
		{"outer(X, [1, 2])[:, 1]", func(i int) int64 { return 2 * x[i] }},
		{"reshape(reshape(concat(X, Y), N, 2), 2, N)[1]", func(i int) int64 { return y[i] }},
		{"cumsum(X)", func(i int) int64 { return running[i] }},
		{"sort(X)", func(i int) int64 { return sorted[i] }},
		{"Y[argsort(X)]", func(i int) int64 { return y[order[i]] }},
		{"concat(X[Y > 0], X[find(Y <= 0)])", func(i int) int64 { return split[i] }},
		{"reverse(X)", func(i int) int64 { return x[n-1-i] }},
		{"rotate(X, 3)", func(i int) int64 { return x[(i+3*n-3)%n] }},
		{"shift(X, 2)", func(i int) int64 { return outside(i - 2) }},
		{"diff(concat([0], X))", func(i int) int64 { return x[i] - outside(i-1) }},
		{"downsample(upsample(X, 3), 3)", func(i int) int64 { return x[i] }},
		{"convolve(X, [2, -1])[:N]", func(i int) int64 { return 2*x[i] - outside(i-1) }},
		{"round(real(ifft(fft(X) + fft(Y))))", func(i int) int64 { return x[i] + y[i] }},
		{"round(interp(X, [-4, 4], [0, 16]))", func(i int) int64 { return 2*min(max(x[i], -4), 4) + 8 }},
		{"Y + histogram(X, 2, 0.5, 1024.5)[0]", func(i int) int64 {
			positive, _ := slices.BinarySearch(sorted, 1)
			return y[i] + int64(n-positive)
		}},
	}
	call := calls[g.IntN(len(calls))]
	text := strings.NewReplacer("X", "("+a.text+")", "Y", "("+b.text+")", "N", fmt.Sprint(n)).Replace(call.text)
	// Times an array of ones, the result has the default type again.
	return vector{fmt.Sprintf("rem((%s) * ones(%d), 29)", text, n), mapped(n, func(i int) int64 { return call.element(i) % 29 })}
}

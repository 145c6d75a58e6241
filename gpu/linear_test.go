package gpu

import (
	"context"
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// digitArray has random small whole numbers, whose sums of products are exact in every type.
func digitArray(d *graph.Device, t ir.Type, sizes ...int) (*graph.Array, []complex128) {
	s := must(graph.NewShape(sizes))
	random := rand.New(rand.NewPCG(uint64(s.Size()), uint64(sizes[0])))
	values := make([]complex128, s.Size())
	for i := range values {
		values[i] = complex(float64(random.IntN(19)-9), 0)
		if t.IsComplex() {
			values[i] += complex(0, float64(random.IntN(19)-9))
		}
	}
	a := must(d.Empty(t, s))
	var data []byte
	for _, z := range values {
		element := ir.NewScalar(t, z)
		data = append(data, element.Bytes(t)...)
	}
	if err := d.Engine().Write(a.Buffer(), 0, data); err != nil {
		panic(err)
	}
	return a, values
}

// widened reads an array of any type without a kernel to convert it.
func widened(a *graph.Array) []complex128 {
	data, values := must(a.Peek()), make([]complex128, a.Shape().Size())
	for i := range values {
		var element ir.Scalar
		copy(element.Bytes(a.Type()), data[i*a.Type().Size():])
		values[i] = element.Value(a.Type())
	}
	return values
}

// roundingsApart is the relative distance of two vectors, in units of the type's epsilon.
func roundingsApart(got, want []complex128, t ir.Type) float64 {
	var distance, length float64
	for i := range want {
		distance, length = math.Hypot(distance, cmplx.Abs(got[i]-want[i])), math.Hypot(length, cmplx.Abs(want[i]))
	}
	if t.IsDouble() {
		return distance / length / 0x1p-52
	}
	return distance / length / 0x1p-23
}

func typesOn(d *graph.Device, types ...ir.Type) []ir.Type {
	return slices.DeleteFunc(types, func(t ir.Type) bool { return d.CheckType(t) != nil })
}

// fourierBin is the definition, summed in pairs.
func fourierBin(x []complex128, k, from, to int) complex128 {
	if to-from > 1 {
		return fourierBin(x, k, from, (from+to)/2) + fourierBin(x, k, (from+to)/2, to)
	}
	n := len(x)
	steps := from * k % n
	quarters := (8*steps + n) / (2 * n)
	return x[from] * cmplx.Rect(1, -math.Pi/2*float64(4*steps-quarters*n)/float64(n)) * [...]complex128{1, -1i, -1, 1i}[quarters%4]
}

// checkFourier compares up to 40 bins of each line of an [outer][n][inner] with the definition.
func checkFourier(t *testing.T, d *graph.Device, typ ir.Type, outer, n, inner int) {
	defer d.ReleaseSince(d.Checkpoint())
	a, values := digitArray(d, typ, outer, n, inner)
	spectrum := must(FFT(a, 1))
	all := widened(spectrum)
	var got, want []complex128
	for line := range outer * inner {
		start, x := line/inner*n*inner+line%inner, make([]complex128, n)
		for i := range x {
			x[i] = values[start+i*inner]
		}
		for k := n - 1; k >= 0; k -= n/40 | 1 {
			got, want = append(got, all[start+k*inner]), append(want, fourierBin(x, k, 0, n))
		}
	}
	const allowed = 5
	forward, back := roundingsApart(got, want, typ), roundingsApart(widened(must(IFFT(spectrum, 1))), values, typ)
	if accurate := forward < allowed && back < 2*allowed; !accurate {
		t.Errorf("%s %s: the transform is off by %.3g roundings, and the way back by %.3g", typ, a.Shape(), forward, back)
	}
}

func TestFFTOfPowersOfTwo(t *testing.T) {
	eachGeometry(t, func(t *testing.T, d *graph.Device) {
		for _, typ := range typesOn(d, ir.C64, ir.C128) {
			for bits := 1; bits <= 13; bits++ {
				checkFourier(t, d, typ, 3, 1<<bits, 1)
			}
			checkFourier(t, d, typ, 2049, 2, 1)
			checkFourier(t, d, typ, 33, 256, 1)
			checkFourier(t, d, typ, 1, 1<<17, 1)
		}
	})
}

func TestFFTOfSmoothLengths(t *testing.T) {
	eachGeometry(t, func(t *testing.T, d *graph.Device) {
		for _, typ := range typesOn(d, ir.C64, ir.C128) {
			for _, n := range []int{3, 5, 6, 7, 12, 210, 243, 252, 270, 343, 1000, 7 << 8} {
				checkFourier(t, d, typ, 3, n, 1)
			}
			checkFourier(t, d, typ, 2731, 3, 1)
			checkFourier(t, d, typ, 33, 250, 1)
			checkFourier(t, d, typ, 2, 2*44100, 1)
		}
	})
}

func TestFFTOfAnyLengthAndAxis(t *testing.T) {
	eachEngine(t, func(t *testing.T, d *graph.Device) {
		for _, typ := range typesOn(d, ir.C64, ir.C128) {
			for _, n := range []int{11, 31, 33, 257, 1001, 40009} {
				checkFourier(t, d, typ, 2, n, 1)
			}
		}
		checkFourier(t, d, ir.C64, 2, 16, 9)
		checkFourier(t, d, ir.C64, 2, 100, 3)
	})
}

// checkProduct multiplies [batches...][rows][inner] by [batches...][inner][columns], with two axes of batches.
func checkProduct(t *testing.T, d *graph.Device, typ ir.Type, leftBatch, rightBatch [2]int, rows, inner, columns int) {
	defer d.ReleaseSince(d.Checkpoint())
	a, left := digitArray(d, typ, leftBatch[0], leftBatch[1], rows, inner)
	b, right := digitArray(d, typ, rightBatch[0], rightBatch[1], inner, columns)
	var want []complex128
	for u := range max(leftBatch[0], rightBatch[0]) {
		for v := range max(leftBatch[1], rightBatch[1]) {
			x := left[(u%leftBatch[0]*leftBatch[1]+v%leftBatch[1])*rows*inner:]
			y := right[(u%rightBatch[0]*rightBatch[1]+v%rightBatch[1])*inner*columns:]
			for i := range rows * columns {
				var sum complex128
				for k := range inner {
					sum += x[i/columns*inner+k] * y[k*columns+i%columns]
				}
				want = append(want, sum)
			}
		}
	}
	if got := must(MatMul(a, b)).Array; got.Type() != typ || !slices.Equal(widened(got), want) {
		t.Errorf("%s %s @ %s is wrong", typ, a.Shape(), b.Shape())
	}
}

func TestMatMulInTiles(t *testing.T) {
	one := [2]int{1, 1}
	eachGeometry(t, func(t *testing.T, d *graph.Device) {
		for _, typ := range typesOn(d, ir.F32, ir.F64, ir.I64) {
			checkProduct(t, d, typ, one, one, 129, 17, 65)
			checkProduct(t, d, typ, [2]int{1, 2}, [2]int{1, 2}, 49, 2, 257)
		}
		checkProduct(t, d, ir.F32, one, one, 193, 193, 3)
		checkProduct(t, d, ir.F32, [2]int{1, 2}, [2]int{1, 2}, 5, 1025, 33)
	})
}

func TestMatMulShapes(t *testing.T) {
	one := [2]int{1, 1}
	eachEngine(t, func(t *testing.T, d *graph.Device) {
		checkProduct(t, d, ir.C64, [2]int{2, 1}, [2]int{1, 3}, 7, 600, 5)
		checkProduct(t, d, ir.F32, one, [2]int{2, 3}, 7, 4, 5)
		checkProduct(t, d, ir.F32, [2]int{2, 3}, one, 7, 4, 5)
		for _, size := range [][3]int{{40, 300, 1}, {1, 300, 40}, {6, 1, 6}, {3, 3, 3}} {
			checkProduct(t, d, ir.F32, [2]int{1, 2}, [2]int{1, 2}, size[0], size[1], size[2])
		}
	})
}

func TestWholeProductsWrap(t *testing.T) {
	eachEngine(t, func(t *testing.T, d *graph.Device) {
		const n = 70
		large := int64(1<<40 + 1)
		x := upload(d, slices.Repeat([]int64{large}, n*n))
		square := must(x.Reshape(n, n))
		if got := download[int64](must(MatMul(square, square)).Array); !slices.Equal(got, slices.Repeat([]int64{n * large * large}, n*n)) {
			t.Errorf("the product starts with %d, want %d", got[0], n*large*large)
		}
		got := download[int64](must(Convolve(x, must(x.Slice(graph.Range{Count: n, Step: 1})), "valid")))
		if !slices.Equal(got, slices.Repeat([]int64{n * large * large}, n*n-n+1)) {
			t.Errorf("the convolution starts with %d, want %d", got[0], n*large*large)
		}
	})
}

func TestLongSums(t *testing.T) {
	eachEngine(t, func(t *testing.T, d *graph.Device) {
		const terms = 70001
		large := int64(1 << 40) // too large for an FFT to be exact
		x := upload(d, slices.Repeat([]int64{large}, terms+2))
		got := download[int64](must(Convolve(x, upload(d, slices.Repeat([]int64{3}, terms)), "valid")))
		if want := slices.Repeat([]int64{3 * large * terms}, 3); !slices.Equal(got, want) {
			t.Errorf("the convolution is %v, want %v", got, want)
		}
		checkProduct(t, d, ir.F32, [2]int{1, 1}, [2]int{1, 1}, 5, 140001, 4)
	})
}

func checkConvolution(t *testing.T, d *graph.Device, typ ir.Type, length, taps int, allowed float64) {
	defer d.ReleaseSince(d.Checkpoint())
	a, signal := digitArray(d, typ, length)
	b, filter := digitArray(d, typ, taps)
	full := make([]complex128, length+taps-1)
	for i, x := range signal {
		for j, h := range filter {
			full[i+j] += x * h
		}
	}
	for mode, want := range map[string][]complex128{"full": full, "same": full[(taps-1)/2:][:length], "valid": full[taps-1 : length]} {
		result := must(Convolve(b, a, mode))
		got := widened(result)
		if result.Type() != typ || len(got) != len(want) || !(slices.Equal(got, want) || roundingsApart(got, want, typ) < allowed) {
			t.Errorf("the %s convolution of %d and %d %s is wrong", mode, length, taps, typ)
		}
	}
}

func TestConvolveDirectly(t *testing.T) {
	eachGeometry(t, func(t *testing.T, d *graph.Device) {
		for _, typ := range typesOn(d, ir.I64, ir.F32, ir.F64, ir.C64) {
			for _, size := range [][2]int{{1, 1}, {4, 4}, {2049, 1}, {4200, 6}, {300, shortFilter}} {
				checkConvolution(t, d, typ, size[0], size[1], 0)
			}
		}
	})
}

func TestConvolveByFFT(t *testing.T) {
	eachEngine(t, func(t *testing.T, d *graph.Device) {
		checkConvolution(t, d, ir.F32, 9001, shortRealFilter+2, 5)
		checkConvolution(t, d, ir.F32, 1024, 1024, 50)
		checkConvolution(t, d, ir.C64, 1000, shortFilter+1, 5)
		checkConvolution(t, d, ir.I64, 1000, shortFilter+1, 0)
	})
}

func TestLinearAlgorithmsStayOnTheDeviceAndHearAStop(t *testing.T) {
	eachEngine(t, func(t *testing.T, d *graph.Device) {
		m, _ := digitArray(d, ir.C64, 64, 64)
		v := must(m.Reshape(64 * 64))
		short := must(v.Slice(graph.Range{Count: 5, Step: 1}))
		for name, run := range map[string]func() (*graph.Array, error){
			"fft": func() (*graph.Array, error) { return FFT(v, 0) }, "transpose": func() (*graph.Array, error) { return Transpose(m) },
			"convolve": func() (*graph.Array, error) { return Convolve(v, short, "full") },
			"matmul":   func() (*graph.Array, error) { product, err := MatMul(m, m); return product.Array, err },
		} {
			ctx, cancel := context.WithCancel(t.Context())
			d.SetContext(ctx)
			before := d.Stats()
			must(run())
			if d.Stats().BytesDown != before.BytesDown || d.Stats().LiveBuffers != before.LiveBuffers+1 {
				t.Errorf("%s took the totals from %+v to %+v", name, before, d.Stats())
			}
			cancel()
			if _, err := run(); !errors.Is(err, ir.ErrInterrupted) {
				t.Errorf("%s after a stop gave %v", name, err)
			}
		}
	})
}

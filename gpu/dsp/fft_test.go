package dsp

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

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
	a, values := gputest.DigitArray(d, typ, outer, n, inner)
	spectrum := gputest.Must(FFT(a, 1, Forward))
	all := gputest.Widened(spectrum)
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
	forward, back := gputest.RoundingsApart(got, want, typ), gputest.RoundingsApart(gputest.Widened(gputest.Must(FFT(spectrum, 1, Inverse))), values, typ)
	if accurate := forward < allowed && back < 2*allowed; !accurate {
		t.Errorf("%s %s: the transform is off by %.3g roundings, and the way back by %.3g", typ, a.Shape(), forward, back)
	}
}

func TestFFTOfPowersOfTwo(t *testing.T) {
	gputest.EachGeometry(t, func(t *testing.T, d *graph.Device) {
		for _, typ := range gputest.TypesOn(d, ir.C64, ir.C128) {
			for bits := 1; bits <= 13; bits++ {
				checkFourier(t, d, typ, 3, 1<<bits, 1)
			}
			checkFourier(t, d, typ, 2049, 2, 1)
			checkFourier(t, d, typ, 33, 256, 1)
			checkFourier(t, d, typ.Real(), 3, 512, 1)
			checkFourier(t, d, typ, 1, 1<<17, 1)
		}
	})
}

func TestFFTOfSmoothLengths(t *testing.T) {
	gputest.EachGeometry(t, func(t *testing.T, d *graph.Device) {
		for _, typ := range gputest.TypesOn(d, ir.C64, ir.C128) {
			for _, n := range []int{3, 5, 6, 7, 12, 210, 243, 252, 270, 343, 1000, 7 << 8} {
				checkFourier(t, d, typ, 3, n, 1)
			}
			checkFourier(t, d, typ, 2731, 3, 1)
			checkFourier(t, d, typ, 33, 250, 1)
			checkFourier(t, d, typ.Real(), 3, 1000, 1)
			checkFourier(t, d, typ, 2, 2*44100, 1)
		}
	})
}

func TestFFTOfAnyLengthAndAxis(t *testing.T) {
	gputest.EachEngine(t, func(t *testing.T, d *graph.Device) {
		gputest.SkipInSample(t, d.Info())
		for _, typ := range gputest.TypesOn(d, ir.C64, ir.C128) {
			for _, n := range []int{11, 31, 33, 257, 1001, 40009} {
				checkFourier(t, d, typ, 2, n, 1)
			}
		}
		checkFourier(t, d, ir.C64, 2, 16, 9)
		checkFourier(t, d, ir.C64, 2, 100, 3)
	})
}

func TestTransformsOfOneLengthShareTheirChirp(t *testing.T) {
	gputest.EachEngine(t, func(t *testing.T, d *graph.Device) {
		transform := func(n int, direction Direction) (results []complex128, launches int64) {
			defer d.ReleaseSince(d.Checkpoint())
			a, before := gputest.Upload(d, slices.Repeat([]float32{1, 5, 2}, n)[:n]), d.Stats().Launches
			results = gputest.Widened(gputest.Must(FFT(a, 0, direction)))
			return results, d.Stats().Launches - before
		}
		const prime = 8209 // too large for any engine to take by itself
		want, first := transform(prime, Forward)
		transform(prime, Inverse)
		transform(8219, Forward)
		if got, launches := transform(prime, Forward); !slices.Equal(got, want) || launches >= first {
			t.Errorf("again it took %d launches after %d, and gave %v after %v", launches, first, got[:3], want[:3])
		}
		for _, n := range []int{8221, 8231, 8233, 8237} {
			transform(n, Forward)
		}
		if got, launches := transform(prime, Forward); !slices.Equal(got, want) || launches != first {
			t.Errorf("after four other lengths it took %d launches, want %d, and gave %v, want %v", launches, first, got[:3], want[:3])
		}
	})
}

func TestHalfTheTransformOfRealLines(t *testing.T) {
	gputest.EachGeometry(t, func(t *testing.T, d *graph.Device) {
		for _, typ := range gputest.TypesOn(d, ir.F32, ir.F64) {
			for _, s := range [][3]int{{5, 2, 1}, {3, 3, 1}, {3, 11, 1}, {70, 16, 1}, {3, 64, 1}, {2, 512, 1}, {2, 315, 1}, {1, 1000, 2}, {1, 171, 2}, {33, 128, 1}, {6, 250, 3}, {31, 134, 1}} {
				outer, n, inner := s[0], s[1], s[2]
				a, values := gputest.DigitArray(d, typ, outer, n, inner)
				var want []complex128
				for i := range outer * (n/2 + 1) * inner {
					x, k := make([]complex128, n), i/inner%(n/2+1)
					for j := range x {
						x[j] = values[(i/inner/(n/2+1)*n+j)*inner+i%inner]
					}
					want = append(want, fourierBin(x, k, 0, n))
				}
				got := gputest.Widened(gputest.Must(FFT(a, 1, Half)))
				if off := gputest.RoundingsApart(got, want, typ); !(off < 5) {
					t.Errorf("%s %v: off by %.3g roundings", typ, s, off)
				}
				d.ReleaseSince(0)
			}
		}
	})
}

func TestHalfOfATransformOfThreePassesIsThatOfTheWhole(t *testing.T) {
	gputest.EachGeometry(t, func(t *testing.T, d *graph.Device) {
		const n = 3 * 3 * 3 * 5 * 5 * 5 * 5 * 7 // odd, so that it is not taken in pairs
		a, _ := gputest.DigitArray(d, ir.F32, n)
		half, whole := gputest.Widened(gputest.Must(FFT(a, 0, Half))), gputest.Widened(gputest.Must(FFT(a, 0, Forward)))
		if !slices.Equal(half[1:], whole[1:n/2+1]) || half[0] != complex(real(whole[0]), 0) {
			t.Error("they differ")
		}
	})
}

func TestTheInverseOfHalfGivesTheRealLinesBack(t *testing.T) {
	gputest.EachEngine(t, func(t *testing.T, d *graph.Device) {
		gputest.SkipInSample(t, d.Info())
		for _, typ := range gputest.TypesOn(d, ir.F32, ir.F64) {
			for _, s := range [][3]int{{3, 1, 1}, {5, 2, 1}, {2, 15, 3}, {1, 1000, 2}, {1, 2 * 8209, 1}} {
				a, values := gputest.DigitArray(d, typ, s[:]...)
				back := gputest.Must(InverseOfHalf(gputest.Must(FFT(a, 1, Half)), 1, int64(s[1])))
				if off := gputest.RoundingsApart(gputest.Widened(back), values, typ); !(off < 10) || back.Type() != typ {
					t.Errorf("%s %v: it gave %s, off by %.3g roundings", typ, s, back.Type(), off)
				}
				d.ReleaseSince(0)
			}
		}
	})
}

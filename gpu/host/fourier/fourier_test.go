package fourier

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
)

type workspace struct{}

func (workspace) Scratch(size int64) (*ir.Buffer, error) { return ir.HostBuffer(size), nil }

func (workspace) Stop() <-chan struct{} { return nil }

func serially(count int64, _ <-chan struct{}, task func(int, int64)) error {
	for i := range count {
		task(0, i)
	}
	return nil
}

// eachWidth tests this processor's code, and in the interpreter that for registers of every size.
func eachWidth(t *testing.T, test func(t *testing.T, f *Transformer)) {
	t.Run("host", func(t *testing.T) { test(t, New(machine.Host(), 1)) })
	for _, bytes := range []int{16, 64, machine.Portable.VectorBytes()} {
		t.Run(fmt.Sprint(bytes, " bytes"), func(t *testing.T) { test(t, newTransformer(machine.Portable, bytes, 1)) })
	}
}

func bufferOf(t ir.Type, values []complex128) *ir.Buffer {
	b := ir.HostBuffer(int64(len(values) * t.Size()))
	for i, z := range values {
		switch t {
		case ir.F32:
			ir.Elements[float32](b.Host)[i] = float32(real(z))
		case ir.F64:
			ir.Elements[float64](b.Host)[i] = real(z)
		case ir.C64:
			ir.Elements[complex64](b.Host)[i] = complex64(z)
		default:
			ir.Elements[complex128](b.Host)[i] = z
		}
	}
	return b
}

func valuesOf(t ir.Type, b *ir.Buffer) []complex128 {
	values := make([]complex128, len(b.Host)/t.Size())
	for i := range values {
		switch t {
		case ir.F32:
			values[i] = complex(float64(ir.Elements[float32](b.Host)[i]), 0)
		case ir.F64:
			values[i] = complex(ir.Elements[float64](b.Host)[i], 0)
		case ir.C64:
			values[i] = complex128(ir.Elements[complex64](b.Host)[i])
		default:
			values[i] = ir.Elements[complex128](b.Host)[i]
		}
	}
	return values
}

// transformed starts from results that are all NaN, so that any which is left out shows.
func transformed(t *testing.T, f *Transformer, job ir.Transform, values []complex128) []complex128 {
	from, to, length := job.Type, job.Type, job.Length
	switch {
	case job.Real && job.Inverse:
		to = to.Real()
	case job.Real:
		from, length = from.Real(), int64(spectrumLength(int(length), job.Half))
	}
	job.Src, job.Dst = bufferOf(from, values), bufferOf(to, slices.Repeat([]complex128{cmplx.NaN()}, int(job.Batch*length*job.Inner)))
	if err := f.Transform(workspace{}, job, serially); err != nil {
		t.Fatal(err)
	}
	return valuesOf(to, job.Dst)
}

// bin is the definition, summed in pairs.
func bin(x []complex128, stride, length, k, from, to int) complex128 {
	if to-from > 1 {
		return bin(x, stride, length, k, from, (from+to)/2) + bin(x, stride, length, k, (from+to)/2, to)
	}
	return x[from*stride] * unitRoot(from*k%length, length)
}

func roundingsApart(got, want []complex128, t ir.Type) float64 {
	var distance, size float64
	for i := range want {
		distance, size = math.Hypot(distance, cmplx.Abs(got[i]-want[i])), math.Hypot(size, cmplx.Abs(want[i]))
	}
	if t.IsDouble() {
		return distance / size / 0x1p-52
	}
	return distance / size / 0x1p-23
}

// check compares some results of each line with the definition, and all of them by the way back.
func check(t *testing.T, f *Transformer, job ir.Transform) {
	const sampled, allowed = 12, 4
	n, inner, random := int(job.Length), int(job.Inner), rand.New(rand.NewPCG(1, 2))
	samples := make([]complex128, int(job.Batch)*n*inner)
	for i := range samples {
		samples[i] = complex(float64(random.IntN(1999)-999), 0)
		if !job.Real {
			samples[i] += complex(0, float64(random.IntN(1999)-999))
		}
	}
	spectrum, kept := transformed(t, f, job, samples), spectrumLength(n, job.Half)
	var got, want []complex128
	for line := range int(job.Batch) * inner {
		for k := kept - 1; k >= 0; k -= kept/sampled | 1 {
			got = append(got, spectrum[(line/inner*kept+k)*inner+line%inner])
			want = append(want, bin(samples[line/inner*n*inner+line%inner:], inner, n, k, 0, n))
		}
	}
	if job.Real && (imag(spectrum[0]) != 0 || (n%2 == 0 && imag(spectrum[n/2*inner]) != 0)) {
		t.Errorf("%+v: a result that is its own mirror image is not real", job)
	}
	back := job
	back.Inverse, back.Real = true, job.Half
	forward, again := roundingsApart(got, want, job.Type), roundingsApart(transformed(t, f, back, spectrum), samples, job.Type)
	if accurate := forward < allowed && again < 2*allowed; !accurate {
		t.Errorf("%+v is off by %.3g roundings, and the way back by %.3g", job, forward, again)
	}
}

func checkEachKind(t *testing.T, f *Transformer, typ ir.Type, batch, length, inner int64) {
	for _, kind := range [][2]bool{{false, false}, {true, false}, {true, true}} {
		check(t, f, ir.Transform{Type: typ, Batch: batch, Length: length, Inner: inner, Real: kind[0], Half: kind[1]})
	}
}

func TestEveryShortLength(t *testing.T) {
	f := New(machine.Host(), 1)
	for length := int64(2); length <= 160; length++ {
		checkEachKind(t, f, ir.C128, 1, length, 1)
		checkEachKind(t, f, ir.C128, 7, length, 1)
	}
}

func TestEachAxisTypeAndWidth(t *testing.T) {
	eachWidth(t, func(t *testing.T, f *Transformer) {
		for _, typ := range []ir.Type{ir.C64, ir.C128} {
			for _, s := range [][3]int64{{300, 2, 1}, {17, 64, 1}, {1, 30, 32}, {3, 21, 5}, {1, 15, 16}, {5, 74, 1}, {1, 37, 3}, {1, 1024, 1}, {1, 945, 1}, {1, 41 * 44, 2}} {
				checkEachKind(t, f, typ, s[0], s[1], s[2])
			}
		}
	})
}

func TestLongLines(t *testing.T) {
	f := New(machine.Host(), 1)
	for _, s := range [][3]int64{{9, 4096, 1}, {1, 1 << 15, 1}, {1, 8191, 1}, {2, 3 * 4099, 1}, {1, 101 * 103, 3}, {1, 2 * 3 * 5 * 7 * 11 * 13, 1}, {1, 600, 70}} {
		checkEachKind(t, f, ir.C128, s[0], s[1], s[2])
	}
}

func TestALineKeepsItsNaNToItself(t *testing.T) {
	f := New(machine.Host(), 1)
	for _, length := range []int64{8, 15, 37, 3 << 13} {
		samples := slices.Repeat([]complex128{1}, int(3*length))
		samples[length] = cmplx.NaN()
		spectrum := transformed(t, f, ir.Transform{Type: ir.C128, Batch: 3, Length: length, Inner: 1, Real: true}, samples)
		if slices.ContainsFunc(spectrum[:length], cmplx.IsNaN) || slices.ContainsFunc(spectrum[2*length:], cmplx.IsNaN) || !cmplx.IsNaN(spectrum[length]) {
			t.Errorf("length %d has a NaN in the wrong lines", length)
		}
	}
}

func TestTheInverseDividesExactlyAndLeavesNoMinusZero(t *testing.T) {
	f := New(machine.Host(), 1)
	for _, length := range []int64{2, 3, 7, 49} {
		for _, first := range []float64{-5, 0, float64(length)} {
			spectrum := make([]complex128, length)
			spectrum[0] = complex(first, 0)
			for _, z := range transformed(t, f, ir.Transform{Type: ir.C128, Batch: 1, Length: length, Inner: 1, Inverse: true}, spectrum) {
				if wordOf(real(z)) != wordOf(first/float64(length)) || wordOf(imag(z)) != 0 {
					t.Fatalf("%v over %d gave %v", first, length, z)
				}
			}
		}
	}
}

func TestTablesStayBounded(t *testing.T) {
	f, held := New(machine.Host(), 1), 0
	for length := 8000; length < 8020; length++ {
		f.line(length)
	}
	for _, l := range f.lines {
		held += l.padded * complexBytes
	}
	if held == 0 || 2*held > mostTableBytes {
		t.Errorf("%d lines are kept, whose twiddle factors take %d bytes", len(f.lines), held)
	}
}

func TestOnlyLargePrimeFactorsAreRefused(t *testing.T) {
	f := New(machine.Host(), 1)
	for length, want := range map[int64]bool{2: true, 8191: true, 8191 * 8179: true, 1 << 34: true, 8209: false, 6 * 8209: false} {
		if f.Takes(length) != want {
			t.Errorf("for %d it does not say %v", length, want)
		}
	}
}

package gpu

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Each case is a row's name, its operands and its result. A result must be exact, down to the
// sign of a zero, unless it is marked with ~.

const integerCases = `
add 9223372036854775807 1 -9223372036854775808; sub -9223372036854775808 1 9223372036854775807
mul 4294967296 4294967296 0; neg -9223372036854775808 -9223372036854775808; abs -5 5
rem -7 3 -1; rem 7 0 0; rem -9223372036854775808 -1 0; mod -7 3 2; mod 7 -3 -2; mod 7 0 0; mod 6 -3 0
minimum -1 2 -1; maximum -1 2 2; clamp 9 0 5 5; fill 1 7 7; greater 2 1 1; greater_equal 1 2 0; sqr -3 9`

const realCases = `
rem 7 3 1; rem -7 3 -1; rem -6 3 0; rem 0 0 0; rem -0 5 0; rem 5 0 nan; rem inf 2 nan; rem -5 inf -5; rem 0 nan nan
rem 0x1p127 3 2; rem 0x1p100 0x3p-140 0x1p-140; rem 0x1p30 7 1; mod -7 3 2; mod 7 -3 -2; mod 6 -3 0; mod -5 inf inf
pow 2 20 1048576; pow 10 6 1000000; pow -3 3 -27; pow -8 0.5 nan; pow nan 0 1; pow 1 nan 1; pow -0 -1 -inf; pow -inf 0.5 inf
exp2 10 1024; exp10 5 100000; log2 8 3; log2 0.125 -3; log10 1000 3; log10 1e9 9; gamma 6 120; gamma -1 nan; gamma -0 -inf; lgamma 1 0; lgamma -inf inf
hypot 5 12 13; hypot inf nan inf; hypot 0x3p120 0x4p120 0x5p120; sqrt -1 nan; sqrt -0 -0; cbrt -27 ~-3
sign -3 -1; sign -0 0; sign nan nan; minimum 1 nan nan; maximum nan 1 nan; minimum 0 -0 -0; maximum -0 0 0; minimum -inf 1 -inf
clamp nan 0 1 nan; clamp 5 0 1 1; threshold_lt 1 3 9 9; threshold_gt 1 3 9 1; fill nan 7 7; copysign 2 -0 -2
round 0.5 0; round 1.5 2; round -0.5 -0; floor -1.5 -2; ceil -0.5 -0; trunc -1.5 -1; frac -1.5 -0.5
add_scaled 1 2 10 21; add_product 1 2 3 7; normalize 20 10 5 2; inv 4 0.25; scale 2 3 6; abs2 -3 9
tanh -0 -0; tanh inf 1; tanh -1000 -1; sin -0 -0; sin inf nan; acot -0 ~-1.5707963267948966; acoth 1 inf; asech 0 inf; asec 0.5 nan
atan2 -0 -1 ~-3.141592653589793; angle -2 ~3.141592653589793; imag 3 0; complex 1 -0 1-0i; polar inf 0 inf+0i; expj 0 1+0i
isinf -inf 1; isinf nan 0; isfinite nan 0; isnan nan 1; not_equal nan nan 1; greater_equal nan 1 0`

const complexCases = `
mul 1+2i 3+4i -5+10i; div -5+10i 3+4i 1+2i; div 1+1i 0 inf+infi; div 1+1i inf+1i 0+0i; div 0x1p127+0x1p127i 0x1p127+0x1p127i 1+0i
pow 1i 2 -1+0i; pow 1+1i 4 -4+0i; pow 1+2i 3 -11-2i; pow 1+1i -2 0-0.5i; pow 0 0 1+0i; pow 0 1+1i 0+0i; pow -4 0.5 0+2i; pow -2 3 -8+0i
abs 3+4i 5; abs2 3+4i 25; sign 3+4i ~0.6+0.8i; sign 0 0+0i; sign 1-infi 0-1i; conj 1+0i 1-0i; conj_mul 1+2i 1i 2-1i; fma 1i 1i 3 2+0i
complex 1+2i 0 1+2i; complex 1+2i 3+4i -3+5i; round 0.5+1.5i 0+2i; equal 1+2i 1+3i 0; isnan 1+nani 1; isinf nan+infi 1
sqrt -4+0i 0+2i; sqrt -4-0i 0-2i; sqrt nan+infi inf+infi; sqrt -inf+1i 0+infi; cbrt -8+0i ~1+1.7320508075688772i
exp 0-0i 1-0i; exp -inf+1i 0+0i; exp inf+0i inf+0i; exp2 3 8+0i; exp10 2 100+0i; log2 8 3+0i
log -1+0i ~0+3.141592653589793i; log -1-0i ~0-3.141592653589793i; log 0 -inf+0i; log1p -2-0i ~0-3.141592653589793i
tanh 1000+0i 1+0i; tanh -1000+1i -1+0i; tan 1+1000i 0+1i; cos 0 1-0i; sinh inf+0i inf+0i; sech 1000+1i 0-0i
asin 2+0i ~1.5707963267948966+1.3169578969248168i; asin 2-0i ~1.5707963267948966-1.3169578969248168i
acos 2+0i ~0-1.3169578969248168i; acosh -2-0i ~1.3169578969248168-3.141592653589793i
asinh -0+2i ~-1.3169578969248168+1.5707963267948966i; atanh 1+0i inf+0i; atan -0+2i ~-1.5707963267948966+0.5493061443340549i
atanh 2-0i ~0.5493061443340549-1.5707963267948966i; acoth 0.5 ~0.5493061443340549+1.5707963267948966i
asec 0.5 ~0-1.3169578969248168i; acsch 0.5i ~1.3169578969248168-1.5707963267948966i; acot 0 ~1.5707963267948966+0i`

func parseElement(typ ir.Type, word string) ir.Scalar {
	if typ == ir.I64 {
		return ir.Scalar{uint64(gputest.Must(strconv.ParseInt(word, 10, 64)))}
	}
	return ir.NewScalar(typ, gputest.Must(strconv.ParseComplex(word, 128)))
}

func TestRowsGiveKnownValues(t *testing.T) {
	texts := [...]string{ir.I64: integerCases, ir.F32: realCases, ir.F64: realCases, ir.C64: complexCases, ir.C128: complexCases}
	alsoFlushing(t, func(t *testing.T, dev *graph.Device, types []ir.Type) {
		gputest.SkipInSample(t, dev.Info())
		for _, typ := range types {
			t.Run(typ.String(), func(t *testing.T) {
				cases := strings.FieldsFunc(texts[typ], func(r rune) bool { return r == ';' || r == '\n' })
				operands := hostOperands{{typ: typ}, {typ: typ}, {typ: typ}}
				for _, text := range cases {
					words := strings.Fields(text)
					for k := range operands {
						element := parseElement(typ, words[min(k+1, len(words)-2)])
						operands[k].data = append(operands[k].data, element.Bytes(typ)...)
					}
				}
				results := applyEveryRow(dev, operands)
				for i, text := range cases {
					words := strings.Fields(text)
					op, got := dev.Table().Op(words[0]), results[words[0]]
					word, rounded := strings.CutPrefix(words[len(words)-1], "~")
					want := parseElement(got.typ, word)
					z, args := want.Value(got.typ), operands.at(op, i)
					right := got.element(i) == want || got.typ != ir.I64 && identical(got.at(i), z)
					if rounded {
						right = errorULP(op, got.typ, args, got.at(i), z) <= allowedULP(op, typ, args) &&
							math.Signbit(real(got.at(i))) == math.Signbit(real(z))
					}
					if !right && !mayFlush(dev, typ, append(args, z)...) {
						t.Errorf("%s: got %v", strings.TrimSpace(text), got.at(i))
					}
				}
			})
		}
	})
}

package gpu

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/opencl"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// awkwardValues mixes ordinary values of a type with huge, tiny, infinite and NaN ones.
func awkwardValues(t ir.Type) []complex128 {
	largest, least, normal := math.MaxFloat64, math.SmallestNonzeroFloat64, 0x1p-1022
	if !t.IsDouble() {
		largest, least, normal = math.MaxFloat32, math.SmallestNonzeroFloat32, 0x1p-126
	}
	sizes := []float64{0, least, 1e-4, 0.5, 1, 2, 2.7, 95, 9e6, largest, math.Inf(1)}
	switch {
	case t == ir.Bool:
		return []complex128{0, 1}
	case t == ir.I64:
		sizes = []float64{0, 1, 2, 3, 7, 1 << 32, 1<<53 - 1, 1 << 62, math.Inf(1)}
	case t.IsFloat():
		sizes = append(sizes, normal, 1e-20, 0.1, 3, math.Pi, 12.3, 20, 130, 710, 1e5, 1e15, 1e30)
	}
	parts := []float64{math.NaN()}
	for _, size := range sizes {
		parts = append(parts, size, -size)
	}
	var values []complex128
	for _, re := range parts {
		if !t.IsComplex() {
			values = append(values, complex(re, 0))
			continue
		}
		for _, im := range parts {
			values = append(values, complex(re, im))
		}
	}
	return values
}

// awkwardOperands has every pair of real values as x and y, and a sample of the complex pairs.
func awkwardOperands(t ir.Type, random *rand.Rand) hostOperands {
	const complexPartners = 8
	values := awkwardValues(t)
	var x, y, z []complex128
	for _, value := range values {
		partners := random.Perm(len(values))
		if t.IsComplex() {
			partners = partners[:complexPartners]
		}
		for _, k := range partners {
			x, y, z = append(x, value), append(y, values[k]), append(z, values[random.IntN(len(values))])
		}
	}
	return hostOperands{hostArrayOf(t, x), hostArrayOf(t, y), hostArrayOf(t, z)}
}

func (c hostArray) reordered(order []int) hostArray {
	result := hostArray{typ: c.typ}
	for _, i := range order {
		element := c.element(i)
		result.data = append(result.data, element.Bytes(c.typ)...)
	}
	return result
}

func (c hostArray) sameAt(i int, other hostArray) bool {
	if c.typ == ir.I64 {
		return c.element(i) == other.element(i)
	}
	return identical(c.at(i), other.at(i))
}

func hasNaN(z complex128) bool { return math.IsNaN(real(z)) || math.IsNaN(imag(z)) }

// enginesAgree allows each engine its error, but no difference in the sign of a zero.
func enginesAgree(op *ops.Op, operands hostOperands, i int, host, device hostArray) bool {
	if host.typ <= ir.I64 {
		return host.sameAt(i, device)
	}
	args, a, b := operands.at(op, i), host.at(i), device.at(i)
	allowed := 2 * allowedULP(op, operands[0].typ, args)
	if hasNoDigits(host.typ, allowed) {
		return true
	}
	if host.typ.IsComplex() && slices.ContainsFunc(args, hasNaN) {
		// These signs may follow the sign of a NaN, which is not defined.
		a, b = complex(math.Abs(real(a)), math.Abs(imag(a))), complex(math.Abs(real(b)), math.Abs(imag(b)))
	}
	opposed := func(a, b float64) bool {
		// The host works out c64 in c128, where a cancelled part keeps a sign that underflow takes from a device.
		return a == 0 && b == 0 && math.Signbit(a) != math.Signbit(b) && (host.typ != ir.C64 || !partsCancel(op))
	}
	return errorULP(op, host.typ, args, b, a) <= allowed && !opposed(real(a), real(b)) && !opposed(imag(a), imag(b))
}

func TestEnginesAgreeOnEveryRow(t *testing.T) {
	host, device := gputest.OpenHost(t), gputest.OpenCL(t, opencl.Options{})
	for _, typ := range typesOf(device, ir.Bool) {
		t.Run(typ.String(), func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			operands := awkwardOperands(typ, random)
			onHost, onDevice := applyEveryRow(host, operands), applyEveryRow(device, operands)
			others := strings.Fields("and or not bit_and bit_or bit_xor bit_not shift_left shift_right idiv int_power")
			if typ.IsFloat() && len(onHost) != len(host.Table().Ops())-len(others) {
				t.Errorf("only %d rows take reals", len(onHost))
			}
			for name, results := range onHost {
				op, failures := host.Table().Op(name), 0
				for i := 0; i < results.len() && failures < shownFailures; i++ {
					if !enginesAgree(op, operands, i, results, onDevice[name]) {
						failures++
						t.Errorf("%s%v is %v on the host and %v on OpenCL", name, operands.at(op, i), results.at(i), onDevice[name].at(i))
					}
				}
			}
			checkNeighbours(t, host, operands, onHost, random)
			checkNeighbours(t, device, operands, onDevice, random)
		})
	}
}

// checkNeighbours demands the same bits from elements that were computed in another order.
func checkNeighbours(t *testing.T, dev *graph.Device, operands hostOperands, results map[string]hostArray, random *rand.Rand) {
	t.Helper()
	order := random.Perm(operands[0].len())
	shuffled := hostOperands{operands[0].reordered(order), operands[1].reordered(order), operands[2].reordered(order)}
	for name, got := range applyEveryRow(dev, shuffled) {
		want := results[name].reordered(order)
		for i := range order {
			if !got.sameAt(i, want) {
				t.Errorf("%s on %s gives %v or %v, depending on the neighbours", name, dev.Info().Name, got.at(i), want.at(i))
				break
			}
		}
	}
}

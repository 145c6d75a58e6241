package clgen

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest/nesttest"
)

// kernelOf leaves out the definitions that come before a kernel.
func kernelOf(source string) string { return source[strings.LastIndex(source, "\nkernel ")+1:] }

// functionsOf lists the functions that a source defines before its kernel, in order.
func functionsOf(source string) (names []string) {
	definitions := strings.TrimSuffix(source, kernelOf(source))
	for _, match := range regexp.MustCompile(`(?m)^\w[^(\n]*?(\w+)\(`).FindAllStringSubmatch(definitions, -1) {
		names = append(names, match[1])
	}
	return names
}

func TestFusedKernels(t *testing.T) {
	sum := build(1, func(p *program) { p.reduce(ir.ReduceInner, "add", p.load(ir.F32, ir.Dense)) })
	for _, c := range []struct {
		name    string
		target  Target
		program *ir.Program
	}{
		{"elementwise", gpu(), build(1, func(p *program) { p.store(p.apply("rem", p.load(ir.F64, ir.Dense), p.number(ir.F64))) })},
		{"elementwise_f32_processor", processor(), scaled(ir.F32)},
		{"broadcast_and_strided", gpu(), build(2, func(p *program) {
			p.store(p.apply("add", p.load(ir.F32, ir.Splat), p.load(ir.F32, ir.Strided)))
		})},
		{"sum", gpu(), sum},
		{"sum_processor", processor(), sum},
		{"column_maxima", gpu(), build(2, func(p *program) { p.reduce(ir.ReduceOuter, "maximum", p.load(ir.F32, ir.Dense)) })},
		{"two_outputs", gpu(), build(1, func(p *program) {
			x := p.load(ir.F32, ir.Dense)
			p.store(p.apply("sin", x))
			p.store(p.apply("less", x, p.number(ir.F32)))
		})},
		{"framed", gpu(), build(1, func(p *program) {
			x := p.load(ir.F32, ir.Dense)
			p.Framed = true
			p.view(ir.Lookup)
			p.store(x)
		})},
		{"random", gpu(), build(1, func(p *program) { p.store(p.random(ir.F32)) })},
		{"complex", gpu(), build(1, func(p *program) {
			p.store(p.apply("abs", p.apply("mul", p.load(ir.C128, ir.Dense), p.number(ir.C128))))
		})},
	} {
		t.Run(c.name, func(t *testing.T) {
			nesttest.Golden(t, "fused_"+c.name+".cl", kernelOf(generator(c.target).Fused(c.program)))
		})
	}
}

func TestNumbersAndLengthsAreArguments(t *testing.T) {
	p := scaled(ir.F64)
	if source := generator(gpu()).Fused(p); !strings.Contains(source, "as_double(w[15])") {
		t.Fatalf("the kernel does not read its number from word 15:\n%s", kernelOf(source))
	}
	arguments := NewArguments(p, gpu())
	for _, c := range []struct {
		number        float64
		length, items int64
	}{{2, 8, 2}, {0.1, 1001, 251}} {
		items, _ := arguments.Pack(&ir.Launch{
			Dims: [ir.MaxRank]int64{c.length}, Views: make([]ir.View, 2), Scalars: []ir.Scalar{{math.Float64bits(c.number)}},
		})
		if w := arguments.Words; math.Float64frombits(uint64(w[15])) != c.number || w[wordDims] != c.length || items != c.items {
			t.Errorf("%+v gives %d work-items and the words %v", c, items, w)
		}
	}
}

func TestOnlyAGPUNeedsAlignedVectors(t *testing.T) {
	for _, c := range []struct {
		target        Target
		offset, whole int64 // of 18 elements, the vectors that move in one piece
	}{{gpu(), 0, 4}, {gpu(), 4, 4}, {gpu(), 1, 0}, {processor(), 1, 2}} {
		arguments, buffer := NewArguments(applying("neg", ir.F32), c.target), &ir.Buffer{}
		arguments.Pack(&ir.Launch{Dims: [ir.MaxRank]int64{18}, Views: []ir.View{{Buffer: buffer, Offset: c.offset}, {Buffer: buffer}}})
		if got := arguments.Words[wordWhole]; got != c.whole {
			t.Errorf("%+v: %d vectors are whole", c, got)
		}
	}
}

func TestTextAndKeyFollowTheWiring(t *testing.T) {
	wired := func(left, right int) *ir.Program {
		return build(1, func(p *program) {
			x := []uint16{p.load(ir.F32, ir.Dense), p.load(ir.F32, ir.Dense)}
			p.store(p.apply("sub", p.apply("mul", x[0], x[1]), p.apply("div", x[left], x[right])))
		})
	}
	g, first := generator(gpu()), wired(0, 1)
	for _, c := range []struct {
		left, right int
		same        bool
	}{{0, 1, true}, {1, 0, false}, {0, 0, false}} {
		p := wired(c.left, c.right)
		sameText, sameKey := g.Fused(p) == g.Fused(first), slices.Equal(p.AppendKey(nil), first.AppendKey(nil))
		if sameText != c.same || sameKey != c.same {
			t.Errorf("%+v: same text %t, same key %t", c, sameText, sameKey)
		}
	}
}

func TestAKernelDefinesJustTheFunctionsThatItCalls(t *testing.T) {
	g := generator(gpu())
	for i := range g.table.Ops() {
		for typ := range ir.Type(ir.TypeCount) {
			op := &g.table.Ops()[i]
			if !op.Has(typ) {
				continue
			}
			source := g.Fused(build(1, func(p *program) {
				var args []uint16
				for j := range op.Params {
					args = append(args, p.load(op.OperandType(j, typ), ir.Dense))
				}
				p.store(p.apply(op.Name, args...))
			}))
			names := functionsOf(source)
			for j, name := range names {
				if slices.Index(names, name) < j || strings.Count(source, name+"(") < 2 {
					t.Errorf("%s on %s: %s is defined twice, or never called", op.Name, typ, name)
				}
			}
			// A device without f64 refuses the extension, and any other needs it.
			if got := strings.Contains(source, "cl_khr_fp64"); got != typ.IsDouble() {
				t.Errorf("%s on %s: enables f64 is %t", op.Name, typ, got)
			}
		}
	}
}

func TestAFunctionComesAfterThoseThatItCalls(t *testing.T) {
	got := strings.Join(functionsOf(generator(gpu()).Fused(applying("exp", ir.C64))), " ")
	want := "load_c64 gather_c64 " +
		"make_cplx_f32 exp_limit_f32 scale_parts_f32 times_fourth_f32 times_exp_f32 turn_f32 complex_exp_f32 one_exp_c64 called_one_exp_c64 op_exp_c64 " +
		"scatter_c64 store_c64"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestTheDialectTakesEachPrecision(t *testing.T) {
	const text = "realv y = 0.5 * x + 1e-3 + 2 + 0x1p-4f * REAL_MAX; maskv m = to_maskv(y); // 0.5"
	for typ, want := range map[ir.Type]string{
		ir.F32:  "float4 y = 0.5f * x + 1e-3f + 2 + 0x1p-4f * FLT_MAX; int4 m = convert_int4(y); // 0.5",
		ir.C128: "double4 y = 0.5 * x + 1e-3 + 2 + 0x1p-4f * DBL_MAX; long4 m = convert_long4(y); // 0.5",
	} {
		if got := generator(gpu()).skeleton(nil).specialise(text, typ); got != want {
			t.Errorf("%s:\n got %s\nwant %s", typ, got, want)
		}
	}
}

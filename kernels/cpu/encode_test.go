package cpu

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/lir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/nest/nesttest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/kernels/vector"
)

// These tests only write code, so they cover every instruction set on any processor.

// inRegisters is a loop that applies a row to two registers of each operand.
func inRegisters(op *ops.Op, t ir.Type, target machine.Target) lir.Code {
	b := vector.NewBuilder(target.VectorBytes(), 5)
	lanes := 2 * b.Lanes(vector.PartType(t))
	b.Advance(b.Var(b.Word(0)), b.Argument(vector.Word, 4), lanes, func(i vector.Value) {
		var operands []vector.Element
		for k := range op.Params {
			t := op.OperandType(k, t)
			operands = append(operands, b.Argument(vector.Word, k).Address().At(i, t.Size()).LoadElements(t, lanes))
		}
		b.Argument(vector.Word, 3).Address().At(i, op.ResultType(t).Size()).StoreElements(op.ResultType(t), lanes, op.Write(t, operands...))
	})
	return target.Encode(b.Finish())
}

// A NEON register has half the lanes of an AVX2 one, so the same count here is twice the instructions for an element.
func TestNoInstructionSetNeedsFarMoreInstructionsForARegister(t *testing.T) {
	const bound = 2
	for _, target := range []machine.Target{machine.NEON, machine.AVX512} {
		var ratios []float64
		for _, op := range ops.NewTable().Ops() {
			for typ := range ir.Type(ir.TypeCount) {
				if !op.Has(typ) {
					continue
				}
				ratio := float64(inRegisters(&op, typ, target).Instructions) / float64(inRegisters(&op, typ, machine.AVX2).Instructions)
				if ratio > bound {
					t.Errorf("%s of %s on %s takes %.2f times AVX2's instructions", op.Name, typ, target, ratio)
				}
				ratios = append(ratios, ratio)
			}
		}
		slices.Sort(ratios)
		t.Logf("%s over AVX2, for %d forms: the median is %.2f, and the most %.2f", target, len(ratios), ratios[len(ratios)/2], slices.Max(ratios))
	}
}

func TestListings(t *testing.T) {
	ofNest := func(n *nest.Nest) func(machine.Target) lir.Code {
		return func(target machine.Target) lir.Code {
			f, _ := lower(n, n.Root, n.Results, target)
			return target.Encode(f)
		}
	}
	for name, code := range map[string]func(machine.Target) lir.Code{
		"scalar": ofNest(nesttest.Horner()),
		"sum":    ofNest(sumOfProducts()),
		"atan2":  func(target machine.Target) lir.Code { return inRegisters(ops.NewTable().Op("atan2"), ir.F32, target) },
	} {
		for _, target := range []machine.Target{machine.AVX2, machine.AVX512, machine.NEON} {
			c := code(target)
			goldenMachineCode(t, fmt.Sprint(name, "_", target, ".txt"), target, c.Text[:c.Constants])
		}
	}
}

// goldenMachineCode compares code with the bytes of a disassembly in testdata. Only an update needs llvm-mc.
func goldenMachineCode(t *testing.T, name string, target machine.Target, code []byte) {
	t.Helper()
	if nesttest.Updating() {
		nesttest.Golden(t, name, disassemble(t, target, code))
	}
	golden, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	rest := fmt.Sprintf("%x", code)
	for line := range strings.Lines(string(golden)) {
		want := strings.Fields(line)[0]
		if !strings.HasPrefix(rest, want) {
			t.Fatalf("%s: got %.*s in place of\n%sIf that is right, run this test with: -args update", name, len(want), rest, line)
		}
		rest = rest[len(want):]
	}
	if rest != "" {
		t.Errorf("%s: the code goes on with %s", name, rest)
	}
}

// disassemble gives the bytes and the text of each instruction.
func disassemble(t *testing.T, target machine.Target, code []byte) string {
	object, triple, options := filepath.Join(t.TempDir(), "code.o"), "x86_64", []string{"-d", "-z", "-M", "intel"}
	if target == machine.NEON {
		triple, options = "aarch64", options[:2]
	}
	assemble := exec.Command("llvm-mc", "-triple="+triple, "-filetype=obj", "-o", object)
	var source strings.Builder
	for at := 0; at < len(code); at++ {
		if target == machine.NEON { // as data, it would not be disassembled
			fmt.Fprintf(&source, ".inst 0x%02x%02x%02x%02x\n", code[at+3], code[at+2], code[at+1], code[at])
			at += 3
		} else {
			fmt.Fprintln(&source, ".byte", code[at])
		}
	}
	assemble.Stdin = strings.NewReader(source.String())
	if output, err := assemble.CombinedOutput(); err != nil {
		t.Fatal(err, string(output))
	}
	output, err := exec.Command("llvm-objdump", append(options, object)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	lines := regexp.MustCompile(`(?m)^ *(\w+): [^\t]*\t(.*?)(\s+(# |//|<).*)?$`).FindAllStringSubmatch(string(output), -1)
	for i, line := range lines {
		start, end := 0, len(code)
		_, _ = fmt.Sscanf(line[1], "%x", &start)
		if i+1 < len(lines) {
			_, _ = fmt.Sscanf(lines[i+1][1], "%x", &end)
		}
		fmt.Fprintf(&text, "%-24x %4x  %s\n", code[start:end], start, strings.ReplaceAll(line[2], "\t", " "))
	}
	return text.String()
}

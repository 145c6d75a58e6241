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
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/nest/nesttest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// These tests only write code, so they run on any processor.

// sumOfProducts is s = s + sum(x * y), which is vectorised.
func sumOfProducts() *nest.Nest {
	b := nesttest.NewBuilder()
	x, y, s := b.Array(ir.F64, "x"), b.Array(ir.F64, "y"), b.Result(ir.F64, "s")
	b.For(nest.AnyOrder, "i", "n", func(i nest.Reg) {
		b.Combine(ops.Add, s, b.Op(ops.Mul, b.Load(x, i), b.Load(y, i)), b.Real(0))
	})
	return b.Finish()
}

// rotation moves each of some integer variables into the one before it, and the counter into the last. All of them
// are live throughout, so some spill once they and the temporaries outnumber the nine general registers.
func rotation(count int) *nest.Nest {
	b := nesttest.NewBuilder()
	for i := range count {
		b.Result(ir.I64, string(rune('a'+i)))
	}
	b.For(nest.Serial, "step", "n", func(step nest.Reg) {
		variables := b.Nest.Results
		for i, next := range variables[1:] {
			b.Set(variables[i], b.Get(next))
		}
		b.Set(variables[count-1], step)
	})
	return b.Finish()
}

func TestListings(t *testing.T) {
	for name, n := range map[string]*nest.Nest{
		"scalar":     nesttest.Horner(),
		"vectorised": sumOfProducts(),
		"guard":      nesttest.Gather(),
		"blocks":     nesttest.Map(ops.Exp),
		"spills":     rotation(9),
	} {
		t.Run(name, func(t *testing.T) {
			f := flatten(n)
			intervals := allocate(f)
			nesttest.Golden(t, name+".txt", listing(f, intervals))
			goldenMachineCode(t, name+"_amd64.txt", generate(f, intervals))
		})
	}
}

func TestValuesThatAreLiveTogetherHaveDifferentRegisters(t *testing.T) {
	for _, n := range []*nest.Nest{rotation(20), sumOfProducts(), nesttest.RowSums(), nesttest.Stencil(), nesttest.Table()} {
		f := flatten(n)
		intervals := allocate(f)
		for at := range f.code {
			var taken []string
			for r, life := range intervals {
				if life.physical != spilled && life.first <= at && at <= life.last {
					taken = append(taken, machineName(&f.registers[r], life.physical))
				}
			}
			slices.Sort(taken)
			if count := len(taken); len(slices.Compact(taken)) != count {
				t.Fatalf("a register is taken twice at instruction %d of\n%s", at, listing(f, intervals))
			}
		}
	}
}

func machineName(r *register, number int) string {
	switch {
	case r.isGeneral():
		return strings.Fields("rax rcx rdx rbx rsp rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15")[number]
	case r.wide:
		return fmt.Sprint("ymm", number)
	}
	return fmt.Sprint("xmm", number)
}

// listing gives a line for each instruction. An operand is followed by its machine register, unless it lives in the frame.
func listing(f *flat, intervals []interval) string {
	actions := strings.Fields("apply convert below move address load loadLanes splat reduce store mark jump branch leave spend poll callOut recurse return")
	table := ops.NewTable()
	operand := func(r nest.Reg) string {
		register := &f.registers[r]
		text := register.Name
		switch buffer := slices.Index(f.buffers, r); {
		case buffer >= 0:
			text = "&" + f.Buffers[buffer].Name
		case register.Role == nest.Constant:
			text = fmt.Sprint(real(register.Value.Value(register.Type)))
		case register.Role == nest.Value:
			text = fmt.Sprint("v", r)
		}
		if machine := intervals[r].physical; machine != spilled {
			text += ":" + machineName(register, machine)
		}
		return text
	}
	operation := func(a action, in instruction) string {
		name := actions[a]
		if a == apply {
			name = table.Row(in.code).Name
		}
		if a <= store && a != move {
			name += "." + in.typ.String()
		}
		if in.wide {
			name += fmt.Sprint("x", lanes)
		}
		return name
	}
	var text strings.Builder
	for _, in := range f.code {
		var words []string
		if in.dst != 0 {
			words = append(words, operand(in.dst), "=")
		}
		switch in.action {
		case mark:
			fmt.Fprintf(&text, "L%d:\n", in.label)
			continue
		case jump:
			words = append(words, fmt.Sprint("jump L", in.label))
		case branch:
			words = append(words, fmt.Sprint("jump L", in.label), map[bool]string{true: "if", false: "unless"}[in.sense], operation(in.test, in))
		case leave, poll, callOut:
			words = append(words, fmt.Sprint(actions[in.action], " #", in.number))
		default:
			words = append(words, operation(in.action, in))
		}
		for _, arg := range in.args {
			words = append(words, operand(arg))
		}
		fmt.Fprintln(&text, "   ", strings.Join(words, " "))
	}
	return text.String()
}

// goldenMachineCode compares code with the bytes of a disassembly in testdata. Only an update needs objdump.
func goldenMachineCode(t *testing.T, name string, code []byte) {
	t.Helper()
	if nesttest.Updating() {
		nesttest.Golden(t, name, disassemble(t, code))
	}
	golden, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	rest := fmt.Sprintf("%x", code)
	for line := range strings.Lines(string(golden)) {
		want := strings.Fields(line)[1]
		if !strings.HasPrefix(rest, want) {
			t.Fatalf("%s: got %.*s in place of\n%sIf that is right, run this test with: -args update", name, len(want), rest, line)
		}
		rest = rest[len(want):]
	}
	if rest != "" {
		t.Errorf("%s: the code goes on with %s", name, rest)
	}
}

// disassemble gives the offset, the bytes and the text of each instruction.
func disassemble(t *testing.T, code []byte) string {
	path := filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(path, code, 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command("objdump", "-D", "-b", "binary", "-m", "i386:x86-64", "-M", "intel", "--insn-width=15", path).Output()
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, match := range regexp.MustCompile(`(?m)^ *(\w+):\t(.*)\t(.*)$`).FindAllStringSubmatch(string(output), -1) {
		instruction := strings.NewReplacer("+riz*1", "", "+0x0]", "]", " PTR", "").Replace(match[3])
		fmt.Fprintf(&text, "%3s  %-24s  %s\n", match[1], strings.ReplaceAll(match[2], " ", ""), strings.TrimSpace(instruction))
	}
	return text.String()
}

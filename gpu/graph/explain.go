package graph

import (
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/clrepl/clrepl/kernels/clgen"
	"github.com/clrepl/clrepl/kernels/ir"
)

// errPlanned ends the work under Explain where it would launch a kernel.
var errPlanned = errors.New("stopped before the first launch")

// planner stands in for the engine under Explain, and describes the first program in place of building it.
type planner struct {
	ir.Engine
	dev   *Device
	names map[*Array]string
	text  string
}

func (p *planner) Build(*ir.Program, <-chan struct{}) (ir.Kernel, error) {
	p.text = p.dev.describeLaunch(p.names)
	return nil, errPlanned
}

// Explain describes the kernel that would compute the array that work gives, which may be nil.
// If work itself needs a fused kernel, as a sum does, it is stopped there by an error that it must
// pass on, and that kernel is described. Names are those of the variables, for the description.
func (dev *Device) Explain(names map[*Array]string, work func() (*Array, error)) (string, error) {
	plan := &planner{Engine: dev.engine, dev: dev, names: names}
	defer dev.rehearse(plan)()
	a, err := work()
	switch {
	case errors.Is(err, errPlanned):
		return "This is the first kernel; anything further needs its result.\n\n" + plan.text, nil
	case err != nil:
		return "", err
	case a == nil:
		return "No kernel is needed: the result is not an array.\n", nil
	case a.Stored():
		return "No kernel is needed: the elements are stored already.\n", nil
	}
	dev.planStore(a)
	return dev.describeLaunch(names), nil
}

// planStore has the fuser hold the kernel that would compute an array.
func (dev *Device) planStore(a *Array) {
	f, dense := &dev.fuser, DenseLayout(a.layout.Shape)
	f.begin(a.layout.Shape, dev.walk(a))
	f.output(a, f.view(nil, &dense))
	f.collapseAll()
}

// rehearse replaces the engine with the planner until undo.
func (dev *Device) rehearse(plan *planner) (undo func()) {
	built, forget := dev.kernels, dev.forgetting(plan.names)
	dev.engine, dev.kernels = plan, map[string]ir.Kernel{}
	return func() {
		dev.engine, dev.kernels = plan.Engine, built
		forget()
	}
}

// forgetting gives a function that puts back the random streams and the evaluated flags, so that explaining an
// expression does not change what later ones do.
func (dev *Device) forgetting(names map[*Array]string) (forget func()) {
	seed, streams, evaluated := dev.seed, dev.streams, map[*Array]bool{}
	for a := range names {
		evaluated[a], a.evaluated = a.evaluated, false
	}
	return func() {
		dev.seed, dev.streams = seed, streams
		for a, was := range evaluated {
			a.evaluated = was
		}
	}
}

// variablesByInstr names the instructions of the fuser's program that are variables.
func (dev *Device) variablesByInstr(names map[*Array]string) []string {
	labels := make([]string, len(dev.fuser.program.Instrs))
	for a := range dev.fuser.walk.nodes {
		if name := names[a]; name != "" {
			labels[dev.fuser.instrOf(a)] = name
		}
	}
	return labels
}

// describeLaunch describes what the fuser holds.
func (dev *Device) describeLaunch(names map[*Array]string) string {
	p, l := &dev.fuser.program, &dev.fuser.launch
	labels := dev.variablesByInstr(names)
	var text strings.Builder
	fmt.Fprintf(&text, "Fused graph, one kernel over shape %s:\n", dev.fuser.loop)
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for i := range p.Instrs {
		in := &p.Instrs[i]
		args := make([]string, in.Arity)
		for k, arg := range in.Operands() {
			args[k] = fmt.Sprint("v", arg)
		}
		fmt.Fprintf(columns, "  v%d = %s\t%s\n", i, dev.describeInstr(in, args), strings.TrimSpace(in.Type.String()+"  "+labels[i]))
	}
	columns.Flush()
	for _, out := range p.Outputs {
		if p.Reduces() {
			fmt.Fprintf(&text, "  reduce v%d by %s\n", out.Value, dev.table.Ops()[p.Combine].Name)
		} else {
			fmt.Fprintf(&text, "  write v%d\n", out.Value)
		}
	}
	moved := measureTraffic(p, l)
	fmt.Fprintf(&text, "\nBytes moved: %s fused, %s unfused", byteCount(moved.fused), byteCount(moved.unfused))
	if moved.steps > 1 {
		fmt.Fprintf(&text, " (%d kernels)", moved.steps)
	}
	return text.String() + "\n\n" + dev.describeSource(p)
}

// describeSource gives the kernel that a GPU would run, or an OpenCL processor if the device is one.
// The maths and memory functions above it are the same in every kernel, and would bury it.
func (dev *Device) describeSource(p *ir.Program) string {
	target, whose := clgen.Target{Lanes: 4, Group: 256, GPU: true}, "a GPU"
	if !dev.IsHost() && !dev.info.GPU {
		target, whose = clgen.Target{Lanes: 8, Group: 1}, "a CPU"
	}
	source := clgen.NewGenerator(dev.table, target).Fused(p)
	var text strings.Builder
	fmt.Fprintf(&text, "OpenCL kernel for %s, without the functions that it calls.\n", whose)
	fmt.Fprintf(&text, "A work-item takes %d elements; w holds the lengths, offsets and numbers:\n", target.Lanes)
	for line := range strings.Lines(source[max(strings.LastIndex(source, "kernel void "), 0):]) {
		text.WriteString("  " + line)
	}
	return text.String()
}

func (dev *Device) describeInstr(in *ir.Instr, args []string) string {
	var name string
	switch in.Kind {
	case ir.Load:
		return fmt.Sprint("read b", in.View)
	case ir.Gather:
		return fmt.Sprintf("read b%d at %s", in.View, args[0])
	case ir.Index:
		return "index"
	case ir.Uniform:
		return "random"
	case ir.Constant:
		z := dev.fuser.launch.Scalars[in.Scalar].Value(in.Type)
		if in.Type.IsComplex() {
			return strings.Trim(fmt.Sprintf("%.6g", z), "()")
		}
		return fmt.Sprintf("%.6g", real(z))
	case ir.Convert:
		name = in.Type.String()
	case ir.Apply:
		name = dev.table.Ops()[in.Op].Name
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

// Rehearses reports whether the work under way is only being explained.
func (dev *Device) Rehearses() bool {
	_, is := dev.engine.(*planner)
	return is
}

// Planned ends the work under Explain, which then gives this text.
func (dev *Device) Planned(text string) error {
	dev.engine.(*planner).text = text
	return errPlanned
}

// RealEngine is Engine, also under Explain.
func (dev *Device) RealEngine() ir.Engine {
	if plan, is := dev.engine.(*planner); is {
		return plan.Engine
	}
	return dev.engine
}

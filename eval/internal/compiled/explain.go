package compiled

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/kernels/clgen"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// Explain says how a loop would run from its start, with the variables as they are. It runs and changes nothing.
func (l *Loop) Explain(e *lower.Entry) string {
	if l.mode == Off {
		return "It runs step by step, because the loop compiler is off.\n"
	}
	left := min(e.Count, 1<<40)
	if e.Count == nest.Endless {
		left = hotOnHost
	}
	l.heat = left * l.weight
	r, refusal := l.choose(e, func(*nest.Situation) {})
	if refusal != nil && refusal.AwaitsSighting {
		return fmt.Sprintf("It starts step by step, because at %s, %s.\nOnce that has given a value, the rest can be compiled around a call of the interpreter.\n", refusal.At, refusal.Why)
	}
	if refusal != nil {
		text := fmt.Sprintf("It runs step by step, because at %s, %s.\n", refusal.At, refusal.Why)
		if !refusal.Lasting && !refusal.IsEarly {
			text += "It is tried again after its first iterations.\n"
		}
		return text + l.aboutInnerLoops()
	}
	if (l.heat < l.due && l.mode != Always) || r.plan.Route == nest.StepByStep || (r.needsBuild() && l.heat < l.heatForKernel(r, left)) {
		return "It could be compiled, but at these sizes it is as fast step by step, with a launch or two for each statement.\n" + r.aboutCallOuts() + l.aboutInnerLoops()
	}
	text := "It is compiled. " + r.route() + "\n" + r.aboutLoops()
	if r.needsBuild() && l.unbuilt(r, e, false) != nil {
		text += "  The first time, it runs on the processor, which takes less than building its kernel.\n"
	}
	if r.plan.Route != nest.Processor {
		text += r.source()
	}
	return text
}

func (r *run) source() string {
	target := clgen.Target{Lanes: 4, Group: int(r.plan.Lanes), GPU: true}
	return "\nOpenCL kernel, without the functions that it calls:\n" + clgen.NewGenerator(r.loop.world.Device().Table(), target).Readable(r.Nest, r.plan)
}

func (r *run) aboutLoops() string {
	var text strings.Builder
	for _, note := range r.Notes {
		fmt.Fprintf(&text, "  The loop at %s: %s.\n", note.At, r.iterations(note))
	}
	for _, exit := range r.Exits {
		if why := exit.Planned; why != nil {
			fmt.Fprintf(&text, "  The interpreter takes over at %s, where %s.\n", why.At, why.Why)
		}
	}
	text.WriteString(r.aboutCallOuts())
	if r.hoistsProducts() {
		text.WriteString("  Its products are parts of one product of matrices, which is computed first.\n")
	}
	return text.String()
}

func (r *run) aboutCallOuts() (text string) {
	for _, call := range r.CallOuts {
		if line := fmt.Sprintf("  The interpreter is called at %s, where %s.\n", call.Why.At, call.Why.Why); !strings.Contains(text, line) {
			text += line
		}
	}
	return text
}

func (l *Loop) aboutInnerLoops() string {
	if resolve.Contains(l.Node.Kids[1], func(n *lang.Node) bool { return n.Kind == lang.For || n.Kind == lang.While }) {
		return "The loops inside it may still be compiled.\n"
	}
	return ""
}

func (r *run) route() string {
	p := r.plan
	switch {
	case p.Route == nest.OneGroup:
		return fmt.Sprintf("One group of %s runs it all, and shares out each slice.", fault.Plural(int(p.Lanes), "work-item"))
	case p.Route == nest.Persistent:
		return fmt.Sprintf("%s of %s stay for the whole loop and share out each slice. They wait for each other %s.",
			fault.Plural(int(p.Groups), "group"), fault.Plural(int(p.Lanes), "work-item"), waits(p))
	case p.Route == nest.Grid:
		return fmt.Sprintf("It runs on %s of %s.", fault.Plural(int(p.Groups), "group"), fault.Plural(int(p.Lanes), "work-item"))
	case r.loop.hasOwnMemory():
		var bytes int64
		for i, a := range r.Arrays {
			if a != nil && r.Nest.Buffers[i].Used {
				bytes += a.Bytes()
			}
		}
		return fmt.Sprintf("It moves to the processor with %s of arrays, and runs there on %s.", humanize.IBytes(uint64(bytes)), fault.Plural(int(p.Groups), "thread"))
	}
	return fmt.Sprintf("It runs on %s.", fault.Plural(int(p.Groups), "thread"))
}

func waits(p *nest.Plan) string {
	places := len(p.Schedule.Barriers)
	for _, spread := range p.Spreads {
		if spread.Gathers() {
			places++
		}
	}
	if places == 0 {
		return "only at its end"
	}
	return "at " + fault.Plural(places, "place") + " in it"
}

func (r *run) iterations(note lower.Note) string {
	spread := note.Loop == r.Nest.Root && r.plan.Route == nest.Processor && r.plan.Groups > 1
	for _, s := range r.plan.Spreads {
		spread = spread || slices.Contains(s.Loops, note.Loop)
	}
	switch {
	case note.Loop == r.Nest.TimeLoop:
		return "each element goes through all the iterations by itself"
	case spread:
		return "its iterations run side by side"
	case note.Dependence != "":
		return "its iterations run in order, as " + note.Dependence
	}
	return "its iterations are independent, but gain nothing from running side by side"
}

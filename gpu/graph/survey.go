package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/clrepl/clrepl/internal/plaintext"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Survey is the kernels that some work launched, or would launch to compute its results.
type Survey struct {
	graph   *Device
	names   map[*Array]string
	cause   string
	kernels []surveyed
	inside  bool // an algorithm, whose kernels are its own affair
}

// surveyed is one kernel, launched so many times in a row. A hand-written algorithm has no traffic and no details.
type surveyed struct {
	cause, what string
	details     string
	traffic
	launches int64
}

// Survey runs work. Names are those of the variables, for the descriptions. Random numbers go on afterwards as if it had not run.
func (dev *Device) Survey(names map[*Array]string, work func() (results []*Array)) *Survey {
	s := &Survey{graph: dev, names: names}
	defer dev.forgetting(names)()
	defer func() { dev.survey = nil }()
	dev.survey = s
	results := work()
	for i, a := range results {
		if !a.Stored() && !slices.Contains(results[:i], a) {
			dev.planStore(a)
			s.addFused()
		}
	}
	return s
}

// Surveying gives the survey that is being made, or nil.
func (dev *Device) Surveying() *Survey { return dev.survey }

// Blame names the cause of the kernels that are launched until undo, unless they have one.
func (s *Survey) Blame(cause string) (undo func()) {
	outer := s.cause
	s.cause = cmp.Or(outer, cause)
	return func() { s.cause = outer }
}

// addFused adds what the fuser holds. A nil survey adds nothing.
func (s *Survey) addFused() {
	if s == nil || s.inside {
		return
	}
	f := &s.graph.fuser
	k := surveyed{cause: s.cause, what: s.graph.formula(s.names) + " over " + f.loop.String(), traffic: measureTraffic(&f.program, &f.launch), launches: 1}
	if s.add(k) && len(s.kernels) <= mostListed {
		s.kernels[len(s.kernels)-1].details = s.graph.describeLaunch(s.names)
	}
}

// add reports false if the kernel only repeats the last.
func (s *Survey) add(k surveyed) bool {
	if n := len(s.kernels) - 1; n >= 0 && s.kernels[n].cause == k.cause && s.kernels[n].what == k.what {
		last := &s.kernels[n]
		last.launches, last.fused, last.unfused = last.launches+k.launches, last.fused+k.fused, last.unfused+k.unfused
		return false
	}
	s.kernels = append(s.kernels, k)
	return true
}

// Unfused counts the launches until done as one kernel that does not fuse, which the details may describe.
func (s *Survey) Unfused(details string) (done func()) {
	if s == nil || s.inside {
		return func() {}
	}
	before := s.graph.stats.Launches
	s.inside = true
	return func() {
		s.inside = false
		s.add(surveyed{cause: s.cause, what: "a kernel of its own, which does not fuse", details: details, launches: max(s.graph.stats.Launches-before, 1)})
	}
}

// mostListed kernels fit on a screen, and mostFormula characters on a line.
const mostListed, mostFormula = 18, 36

const noKernel = "No kernel is needed: there is nothing to compute on the device.\n"

// Summary gives each kernel a line.
func (s *Survey) Summary() string {
	if len(s.kernels) == 0 {
		return noKernel
	}
	var text strings.Builder
	var total surveyed
	unknown := ""
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for i, k := range s.kernels {
		total.launches, total.fused, total.unfused = total.launches+k.launches, total.fused+k.fused, total.unfused+k.unfused
		bytes := byteCount(k.fused)
		if k.fused == 0 {
			bytes, unknown = "?", "over "
		}
		if k.cause != "" {
			k.what = k.cause + ": " + k.what
		}
		if k.launches > 1 {
			k.what += fmt.Sprintf(", %d launches", k.launches)
		}
		if i < mostListed {
			fmt.Fprintf(columns, "%2d\t%s\t%s\n", i+1, bytes, k.what)
		}
	}
	columns.Flush()
	if len(s.kernels) > mostListed {
		fmt.Fprintf(&text, "... and %d more\n", len(s.kernels)-mostListed)
	}
	launches := "1 launch moves"
	if total.launches > 1 {
		launches = fmt.Sprint(total.launches, " launches move")
	}
	if total.fused > 0 {
		fmt.Fprintf(&text, "%s %s%s; unfused, it would be %[2]s%[4]s. :source shows the code.\n", launches, unknown, byteCount(total.fused), byteCount(total.unfused))
	}
	return text.String()
}

// InFull gives the graph and the source of each kernel that Summary lists.
func (s *Survey) InFull() string {
	var parts []string
	for i, k := range s.kernels[:min(len(s.kernels), mostListed)] {
		part := cmp.Or(k.details, "It is "+k.what+".\n")
		if len(s.kernels) > 1 {
			part = fmt.Sprintf("Kernel %d of %d. %s", i+1, len(s.kernels), part)
		}
		parts = append(parts, part)
	}
	return cmp.Or(strings.Join(parts, "\n"), noKernel)
}

// formula writes what the fuser holds on one line, cut short.
func (dev *Device) formula(names map[*Array]string) string {
	p := &dev.fuser.program
	texts := dev.variablesByInstr(names)
	for i := range p.Instrs {
		in := &p.Instrs[i]
		args := make([]string, in.Arity)
		for k, arg := range in.Operands() {
			args[k] = texts[arg]
		}
		switch {
		case texts[i] != "" && in.Arity == 0:
		case in.Kind == ir.Load:
			texts[i] = "array"
		case in.Kind == ir.Gather:
			texts[i] = "array[" + args[0] + "]"
		case in.Kind == ir.Convert && in.Type == p.Instrs[in.Args[0]].Type:
			texts[i] = args[0]
		default:
			texts[i] = dev.describeInstr(in, args)
		}
		texts[i] = plaintext.Shortened(texts[i], mostFormula)
	}
	text := texts[p.Outputs[0].Value]
	if p.Reduces() {
		return map[ops.Code]string{ops.Add: "sum", ops.Mul: "product", ops.Minimum: "least", ops.Maximum: "greatest"}[dev.table.Ops()[p.Combine].Code()] + " of " + text
	}
	return text
}

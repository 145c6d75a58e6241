package nest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/kernels/ir"
)

// String gives a finished nest as text for people to read. An input is $name, a variable @name, and any other value
// %name. Registers that share a name, or have none, are numbered in the order in which they appear. A value that is
// used once, in the block that computes it, is written where it is used.
func (n *Nest) String() string {
	p := &printer{Nest: n, uses: map[Reg]int{}, inlined: map[Reg]*Stmt{}, names: map[Reg]string{}, taken: map[string]int{}, labels: map[*Stmt]string{}}
	for s := range All(append(slices.Clip(n.Prologue), n.Root)...) {
		for _, arg := range s.Args {
			p.uses[arg]++
		}
		if s.Kind == Break && p.labels[s.Target] == "" {
			p.labels[s.Target] = fmt.Sprint("L", len(p.labels)+1)
		}
	}
	var required []Reg
	for _, r := range n.Requires {
		p.uses[r.Holds]++
		required = append(required, r.Holds)
	}
	for i, b := range n.Buffers {
		if b.Used {
			p.line(0, "buffer %s %s%s", p.buffer(i), b.Type, textIf(b.Capacity != 0, " scratch")+textIf(b.Written, " written"))
		}
	}
	p.block(0, n.Prologue, required...)
	for _, r := range n.Requires {
		p.line(0, "require %s%s", p.value(r.Holds), textIf(r.Exit != 0, fmt.Sprint(" else exit ", r.Exit)))
	}
	p.statement(0, n.Root)
	return p.text.String()
}

type printer struct {
	*Nest
	text    strings.Builder
	uses    map[Reg]int
	inlined map[Reg]*Stmt
	names   map[Reg]string
	taken   map[string]int // how many registers have each name
	labels  map[*Stmt]string
}

func textIf(set bool, text string) string {
	if set {
		return text
	}
	return ""
}

func (p *printer) line(depth int, format string, args ...any) {
	p.text.WriteString(strings.Repeat("  ", depth) + fmt.Sprintf(format, args...) + "\n")
}

// block takes the registers that are used just after it as used in it.
func (p *printer) block(depth int, block []*Stmt, usedAfter ...Reg) {
	used := slices.Clone(usedAfter)
	for _, s := range block {
		used = append(used, s.Args...)
	}
	for _, s := range block {
		if s.Kind <= Uniform && p.uses[s.Dst] == 1 && slices.Contains(used, s.Dst) {
			p.inlined[s.Dst] = s
		} else {
			p.statement(depth, s)
		}
	}
}

func (p *printer) statement(depth int, s *Stmt) {
	label := textIf(p.labels[s] != "", p.labels[s]+": ")
	switch s.Kind {
	case Store:
		p.line(depth, "%s[%s] = %s", p.buffer(s.Buffer), p.value(s.Args[0]), p.value(s.Args[1]))
	case Combine:
		p.line(depth, "reduce %s by %s with %s", p.value(s.Dst), s.Op.Name, p.value(s.Args[0]))
	case Guard:
		p.line(depth, "guard %s else exit %d", p.value(s.Args[0]), s.Exit)
	case Break:
		p.line(depth, "break %s", p.labels[s.Target])
	case If:
		p.line(depth, "if %s", p.value(s.Args[0]))
		p.block(depth+1, s.Body)
		if len(s.Else) > 0 {
			p.line(depth, "else")
			p.block(depth+1, s.Else)
		}
	case Loop:
		order := [...]string{Serial: "serial", Independent: "independent", InOrder: "in order", AnyOrder: "any order"}[s.Order]
		p.line(depth, "%sfor %s from %s to %s, %s%s", label, p.value(s.Dst), p.value(s.Args[0]), p.value(s.Args[1]), order, p.liveOuts(s))
		p.block(depth+1, s.Body)
	case Scope:
		p.scope(depth, label, s)
	default:
		p.line(depth, "%s = %s", p.value(s.Dst), p.expression(s))
	}
}

func (p *printer) scope(depth int, label string, s *Stmt) {
	switch {
	case s.IsAtomic():
		p.line(depth, "atomic %s of %s into %s[%s]", s.Op.Name, p.value(s.Args[1]), p.buffer(s.Buffer), p.value(s.Args[0]))
	case p.Recursion != nil && s == p.Recursion.Body:
		p.line(depth, "%sfunction(%s)", label, p.values(p.Recursion.Parameters))
		p.block(depth+1, s.Body)
	case label != "":
		p.line(depth, "%sscope", label)
		p.block(depth+1, s.Body)
	default: // nothing leaves it, so it makes no difference
		p.block(depth, s.Body)
	}
}

func (p *printer) liveOuts(loop *Stmt) string {
	var variables []Reg
	for _, liveOut := range loop.LiveOuts {
		variables = append(variables, liveOut.Vars...)
	}
	return textIf(len(variables) > 0, ", live-out "+p.values(variables))
}

func (p *printer) expression(s *Stmt) string {
	var name string
	switch s.Kind {
	case Copy:
		return p.value(s.Args[0])
	case Load:
		return p.buffer(s.Buffer) + "[" + p.value(s.Args[0]) + "]"
	case Apply:
		name = s.Op.Name
	case Convert:
		name = p.Type(s.Dst).String()
	default:
		name = map[Kind]string{Below: "below", Uniform: "uniform", Worker: "worker", Recurse: "recurse", Call: "call"}[s.Kind]
	}
	return name + "(" + p.values(s.Args) + ")"
}

func (p *printer) buffer(i int) string {
	name := p.Buffers[i].Name
	isTaken := slices.ContainsFunc(p.Buffers[:i], func(b Buffer) bool { return b.Name == name })
	return identifier(cmp.Or(name, "buffer")) + textIf(name == "" || isTaken, strconv.Itoa(i))
}

// identifier makes a name one word, which cannot be taken for the number of a register that has no name.
func identifier(name string) string {
	startsWithDigit := name != "" && name[0] >= '0' && name[0] <= '9'
	return textIf(startsWithDigit, "_") + strings.ReplaceAll(name, " ", "_")
}

func (p *printer) values(registers []Reg) string {
	texts := make([]string, len(registers))
	for i, r := range registers {
		texts[i] = p.value(r)
	}
	return strings.Join(texts, ", ")
}

func (p *printer) value(r Reg) string {
	register := p.Registers[r]
	switch {
	case register.Role == Constant:
		return constantText(register.Type, register.Value)
	case p.inlined[r] != nil:
		return p.expression(p.inlined[r])
	case p.names[r] == "":
		name := [...]string{Value: "%", Input: "$", Variable: "@"}[register.Role] + identifier(register.Name)
		p.taken[name]++
		p.names[r] = name
		if register.Name == "" {
			p.names[r] += strconv.Itoa(p.taken[name])
		} else if p.taken[name] > 1 {
			p.names[r] += "." + strconv.Itoa(p.taken[name])
		}
	}
	return p.names[r]
}

// constantText gives a float a point or an exponent, which tells it from an integer.
func constantText(t ir.Type, x ir.Scalar) string {
	switch {
	case t == ir.Bool:
		return strconv.FormatBool(x[0] != 0)
	case t == ir.I64:
		return strconv.FormatInt(int64(x[0]), 10)
	case t.IsComplex():
		return fmt.Sprint(x.Value(t))
	}
	text := strconv.FormatFloat(real(x.Value(t)), 'g', -1, 8*t.Size())
	return text + textIf(!strings.ContainsAny(text, ".eIN"), ".0")
}

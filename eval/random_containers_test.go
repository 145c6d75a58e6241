package eval_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// tree is a value of the reference, which never changes: a number, a string, a vector, a list or a table.
type tree struct {
	kind  byte // n, s, v, l or t
	text  string
	names []string
	items []tree
}

// String gives it as a literal, and as the language shows it inside a list.
func (x tree) String() string { return x.written("[", "]") }

func (x tree) written(openList, closeList string) string {
	var parts []string
	for i, item := range x.items {
		parts = append(parts, item.written(openList, closeList))
		if x.kind == 't' {
			parts[i] = x.names[i] + "=" + parts[i]
		}
	}
	inside := strings.Join(parts, ", ")
	return map[byte]string{'n': x.text, 's': `"` + x.text + `"`, 'v': "[" + inside + "]", 'l': openList + inside + closeList, 't': "table(" + inside + ")"}[x.kind]
}

func (x tree) with(path []int, item tree) tree {
	if len(path) == 0 {
		return item
	}
	x.items = slices.Clone(x.items)
	x.items[path[0]] = x.items[path[0]].with(path[1:], item)
	return x
}

// containerMaker writes statements and applies each to its own variables at once.
type containerMaker struct {
	*rand.Rand
	variables map[string]tree
}

// part is a place in a variable.
type part struct {
	variable, text string
	path           []int
	value          tree
}

func (g *containerMaker) number() tree { return tree{kind: 'n', text: fmt.Sprint(g.IntN(90))} }

func (g *containerMaker) fresh(depth int) tree {
	x := tree{kind: "nsvlt"[g.IntN(3+2*min(depth, 1))]}
	switch x.kind {
	case 'n':
		return g.number()
	case 's':
		x.text = strings.Repeat(fmt.Sprint(g.IntN(9)), 40)
	case 'v':
		x.items = []tree{g.number(), g.number()}
	default:
		x.names, x.items = []string{"f0", "f1"}, []tree{g.fresh(depth - 1), g.fresh(depth - 1)}
	}
	return x
}

func (g *containerMaker) part() part {
	name := string(rune('a' + g.IntN(4)))
	p := part{variable: name, text: name, value: g.variables[name]}
	for p.value.kind != 'v' && len(p.value.items) > 0 && g.IntN(3) > 0 {
		i := g.IntN(len(p.value.items))
		if p.value.kind == 't' && g.IntN(2) == 0 {
			p.text += "." + p.value.names[i]
		} else {
			p.text += fmt.Sprintf("[%d]", i)
		}
		p.path, p.value = append(p.path, i), p.value.items[i]
	}
	return p
}

func (g *containerMaker) operand() (string, tree) {
	if p := g.part(); g.IntN(3) > 0 && len(p.value.String()) < 400 {
		return fmt.Sprintf([]string{"%s", "same(%s)", "kept(%s)()", "[e for e in list(%s, None)][0]"}[g.IntN(4)], p.text), p.value
	}
	x := g.fresh(2)
	return x.written("list(", ")"), x
}

func (g *containerMaker) statement() string {
	p := g.part()
	text, x := g.operand()
	next, n := p.value, g.number()
	set := func(x tree) { g.variables[p.variable] = g.variables[p.variable].with(p.path, x) }
	switch choice := g.IntN(6); {
	case choice == 0:
		set(x)
		return p.text + " = " + text
	case choice == 1 && len(next.items) > 0: // a copy is written
		return fmt.Sprintf("scribble(%s); scribbler(%[1]s)(); try { %[1]s[0], missing[0] = 1, 2 } catch { }", p.text)
	case next.kind == 'v' && choice == 2:
		set(next.with([]int{1}, n))
		return fmt.Sprintf("%s[1] = %s", p.text, n)
	case next.kind == 'v' || next.kind == 'l':
		if next.kind == 'v' {
			text, x = n.text, n
		}
		next.items = append(slices.Clone(next.items), x)
		set(next)
		return fmt.Sprintf([]string{"%s.append(%s)", "%s = append(%[1]s, %s)"}[choice%2], p.text, text)
	case next.kind == 't':
		name := fmt.Sprint("f", len(next.names))
		next.names, next.items = append(slices.Clone(next.names), name), append(slices.Clone(next.items), x)
		set(next)
		return fmt.Sprintf([]string{"%s.%s = %s", "%s = table(%[1]s, %s=%s)"}[choice%2], p.text, name, text)
	case next.kind == 's':
		next.text += n.text + strings.Repeat("x", 30)
		set(next)
		return fmt.Sprintf(`%s += "%s"`, p.text, next.text[len(p.value.text):])
	}
	set(x)
	return p.text + " = " + text
}

// Lists, tables, growing vectors and growing strings all reuse memory, which no program may be able to see.
func TestRandomWritesToContainersNeverShare(t *testing.T) {
	dev := openHost(t, 0)
	for seed := range uint64(400) {
		g := &containerMaker{rand.New(rand.NewPCG(seed, 2)), map[string]tree{}}
		lines := []string{
			"fn same(x) = x; fn kept(x) = fn() = x; fn scribble(x) { x[0] = 99; return x }",
			"fn scribbler(x) { x = list(x, sin); return fn() { y = x; y[0][0] = 98; assert(str(y) != str(x)) } }",
		}
		for _, name := range []string{"a", "b", "c", "d"} {
			g.variables[name] = tree{kind: 'l', items: []tree{g.fresh(2), g.fresh(2)}}
			lines = append(lines, name+" = "+g.variables[name].written("list(", ")"))
		}
		for range 60 {
			lines = append(lines, g.statement()+";")
		}
		b, program := newBench(t, dev), strings.Join(lines, "\n")
		b.run(program)
		for _, name := range slices.Sorted(maps.Keys(g.variables)) {
			if got, want := b.run("list("+name+")"), "["+g.variables[name].String()+"]\n"; got != want {
				t.Fatalf("seed %d: %s is\n%s\nwant\n%s\n%s", seed, name, got, want, program)
			}
		}
		b.must(errors.Join(b.Audit(), b.Forget()))
	}
}

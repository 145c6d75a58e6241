package typeset

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A script's size and place, as fractions of the size of what it is attached to.
const scriptSize, superscriptRise, subscriptRise = 0.7, 0.42, -0.22

// parser reads the part of TeX that labels use.
type parser struct {
	rest    []rune
	upright bool // as inside \mathrm, where spaces count too
	scripts int  // how many it is inside of
}

func parseFormula(source string) Line {
	p := parser{rest: []rune(source)}
	line := p.sequence()
	if len(p.rest) > 0 {
		line.add(Line{Fault: errors.New("a } closes nothing")})
	}
	return line
}

func (p *parser) next() rune {
	r := p.rest[0]
	p.rest = p.rest[1:]
	return r
}

func (p *parser) sees(characters string) bool {
	return len(p.rest) > 0 && strings.ContainsRune(characters, p.rest[0])
}

// sequence = { atom | scripts }
func (p *parser) sequence() (line Line) {
	const relations, operations = "=<>≤≥≠≈∼≃≡∝→←↔⇒∈≪≫", "+−±∓×"
	followsOperand := false
	for len(p.rest) > 0 && !p.sees("}") {
		if p.sees("^_") {
			line.add(p.scriptPair())
			continue
		}
		atom := p.atom()
		if atom.Plain == "" {
			line.add(atom)
			continue
		}
		isOneOf := func(signs string) bool { return atom.Length() == 1 && strings.Contains(signs, atom.Plain) }
		isInfix := followsOperand && isOneOf(relations+operations)
		followsOperand = !isOneOf(relations + operations + "([,")
		if p.scripts == 0 && !p.upright && isInfix {
			atom = Literal(" " + atom.Plain + " ")
		} else if p.scripts == 0 && !p.upright && isOneOf(",") && p.sees(" ") {
			atom = Literal(", ")
		}
		line.add(atom)
	}
	return line
}

// scriptPair = script [ script ], where the second stands over or under the first
func (p *parser) scriptPair() Line {
	sign := p.rest[0]
	line := p.script()
	if p.sees("^_") && p.rest[0] != sign {
		other := p.script()
		if len(other.Runs) > 0 {
			other.Runs[0].Over = len(line.Runs)
		}
		line.add(other)
	}
	return line
}

// script = ( "^" | "_" ) argument
func (p *parser) script() Line {
	sign := p.next()
	p.scripts++
	line := p.argument(string(sign))
	p.scripts--
	if sign == '^' && line.Plain == "∘" {
		return Literal("°")
	}
	rise := superscriptRise
	if sign == '_' {
		rise = subscriptRise
	}
	for i, run := range line.Runs {
		line.Runs[i].Size, line.Runs[i].Rise = run.Size*scriptSize, rise+run.Rise*scriptSize
	}
	line.Plain = plainScript(sign, line.Plain)
	return line
}

// argument = atom, after any spaces
func (p *parser) argument(of string) Line {
	for p.sees(" ") {
		p.next()
	}
	if len(p.rest) == 0 || p.sees("}^_") {
		return Line{Fault: fmt.Errorf("nothing follows %s", of)}
	}
	return p.atom()
}

// atom = "{" sequence "}" | command | character
func (p *parser) atom() Line {
	switch r := p.next(); {
	case r == '{':
		wasUpright := p.upright
		line := p.sequence()
		p.upright = wasUpright
		if len(p.rest) == 0 {
			return Line{Fault: errors.New("a { is not closed")}
		}
		p.next()
		return line
	case r == '\\':
		return p.command()
	case r == ' ' && !p.upright:
		return Line{}
	case r == '~':
		return Literal(" ")
	case r == '-' && (!p.upright || p.scripts > 0):
		return Literal("−")
	case r == '\'':
		return Literal("′")
	default:
		return p.symbol(r)
	}
}

// symbol slants Latin letters and small Greek ones, as TeX does.
func (p *parser) symbol(r rune) Line {
	line := Literal(string(r))
	line.Runs[0].Italic = !p.upright && (unicode.Is(unicode.Latin, r) || (unicode.Is(unicode.Greek, r) && unicode.IsLower(r)))
	return line
}

// command = "\" ( letters | character ) { argument }
func (p *parser) command() Line {
	name := p.commandName()
	if r, known := symbolNamed(name); known {
		return p.symbol(r)
	}
	if mark, known := accentNamed(name); known {
		return accented(p.argument(`\`+name), mark)
	}
	switch name {
	case "mathrm", "text", "textrm", "mathregular", "mathsf", "mathbf", "operatorname":
		wasUpright := p.upright
		p.upright = true
		defer func() { p.upright = wasUpright }()
		return p.argument(`\` + name)
	case "mathit", "boldsymbol", "mathcal":
		return p.argument(`\` + name)
	case "rm":
		p.upright = true
		for p.sees(" ") {
			p.next()
		}
		return Line{}
	case "frac", "dfrac", "tfrac":
		line := p.argument(`\` + name)
		if strings.ContainsAny(line.Plain, "+−±/") {
			line = bracketed(line)
		}
		line.add(Literal("/"))
		line.add(bracketed(p.argument(`\` + name)))
		return line
	case "sqrt":
		if p.sees("[") {
			return Line{Fault: errors.New(`write a root as a power, such as x^{1/3}`)}
		}
		line := Literal("√")
		line.add(bracketed(p.argument(`\sqrt`)))
		return line
	case "left", "right", "!":
		return Line{}
	case ",", ";", ":", " ", "quad", "qquad":
		return Literal(" ")
	case "%", "&", "#", "_", "{", "}":
		return Literal(name)
	}
	if !slices.Contains(strings.Fields("sin cos tan sinh cosh tanh arcsin arccos arctan exp ln log min max lim det arg"), name) {
		return Line{Fault: fmt.Errorf(`\%s is not a command that labels know`, name)}
	}
	if p.sees(` \`) {
		name += " "
	}
	return Literal(name)
}

func (p *parser) commandName() string {
	length := 0
	for length < len(p.rest) && p.rest[length] <= unicode.MaxASCII && unicode.IsLetter(p.rest[length]) {
		length++
	}
	length = min(max(length, 1), len(p.rest))
	name := string(p.rest[:length])
	p.rest = p.rest[length:]
	return Literal(name).Plain
}

// bracketed keeps the meaning of a fraction or a root that is written in one line.
func bracketed(inner Line) Line {
	if inner.Length() <= 1 || (inner.Length() == 2 && strings.IndexAny(inner.Plain, "d∂Δ") == 0) || strings.Trim(inner.Plain, "0123456789.") == "" {
		return inner
	}
	line := Literal("(")
	line.add(inner)
	line.add(Literal(")"))
	return line
}

// accented puts a combining mark on the last character. The font's marks suit small letters, so over others they are raised.
func accented(line Line, mark string) Line {
	const overCapitals = 0.18
	if len(line.Runs) == 0 {
		return line
	}
	run := line.Runs[len(line.Runs)-1]
	if strings.TrimRight(run.Text, "acegmnopqrsuvwxyzαγεηικμνοπρστυφχψω") == run.Text {
		run.Rise += overCapitals * run.Size
	}
	run.Text, run.Over = mark, 0
	line.add(Line{Runs: []Run{run}, Plain: mark})
	return line
}

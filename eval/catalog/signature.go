package catalog

import (
	"slices"
	"strings"
)

// Signature is a function's name and parameters, as they are shown to someone who writes a call.
type Signature struct {
	Name       string
	Parameters []Parameter
}

// Parameter is one item of a Signature.
type Parameter struct {
	Name  string
	Label string // with its default, as in "k = 2"
	Kind  ParameterKind
}

// ParameterKind says which arguments a parameter takes.
type ParameterKind uint8

// The kinds of Parameter.
const (
	Required      ParameterKind = iota
	Optional                    // by position or by name
	Rest                        // all further arguments without a name
	KeywordOnly                 // by name
	OtherKeywords               // all arguments whose names no other parameter has
	Separator                   // none: it is the * before those that are given by name
)

// String gives the call with its labels: f(x, k = 2).
func (s Signature) String() string {
	labels := make([]string, len(s.Parameters))
	for i, p := range s.Parameters {
		labels[i] = p.Label
	}
	return s.Name + "(" + strings.Join(labels, ", ") + ")"
}

// Keywords names the parameters that may be left out, or must be given by name.
func (s Signature) Keywords() (names []string) {
	for _, p := range s.Parameters {
		if p.Kind == Optional || p.Kind == KeywordOnly {
			names = append(names, p.Name)
		}
	}
	return names
}

// ByPosition gives the index of the parameter that takes the argument at a position, or -1.
func (s Signature) ByPosition(position int) int {
	for i, p := range s.Parameters {
		if p.Kind == Rest || i == position && p.Kind <= Optional {
			return i
		}
	}
	return -1
}

// ByName gives the index of the parameter that takes a keyword, or -1.
func (s Signature) ByName(keyword string) int {
	if i := slices.IndexFunc(s.Parameters, func(p Parameter) bool { return p.Name == keyword && p.Kind != Rest }); i >= 0 {
		return i
	}
	return slices.IndexFunc(s.Parameters, func(p Parameter) bool { return p.Kind == OtherKeywords })
}

// asMethod moves the first argument before the dot.
func (s Signature) asMethod() Signature {
	s.Name = "v." + s.Name
	if len(s.Parameters) > 0 && s.Parameters[0].Kind != Rest {
		s.Parameters = s.Parameters[1:]
	}
	return s
}

package value

import (
	"cmp"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/fault"
)

// Signature says which arguments a function takes.
type Signature struct {
	Name         string
	Parameters   []Parameter
	Positional   int  // how many of the parameters can be given without their name
	Variadic     bool // further arguments without a name are welcome
	OpenKeywords bool // further arguments with a name are welcome
	DropsNone    bool // None for a parameter that is optional leaves it out, as it does for every built-in
}

// CallSite is where a call stands, and the names of its last arguments.
type CallSite struct {
	fault.Site
	Keywords []string
	Replaced []int        // the arguments that are variables which are not needed again, as in y = f(y)
	Targets  int          // of the assignment that takes its result apart, as in a, b = f(x); else 0
	Compared []Comparison // in the condition of an assert, in the order in which they were made
}

// Comparison is one that has been made, with the values on both sides.
type Comparison struct {
	Symbol              string
	Left, Right, Result Value
	// For a call of allclose, these stand in place of the Symbol.
	Close     *CallSite
	Arguments []Value
}

// Parameter is one name of a signature.
type Parameter struct {
	Name     string
	Optional bool
	Fallback Value // a built-in's default; undefined if it has none
	// KeepsNone is set if None is one of its choices, and so does not stand for the default.
	KeepsNone bool
}

// Index finds a parameter, or gives -1.
func (s *Signature) Index(name string) int {
	for i := range s.Parameters {
		// Every argument of a built-in is found this way, and the first letter settles most without a call.
		if p := s.Parameters[i].Name; len(p) == len(name) && p[0] == name[0] && (len(p) == 1 || p == name) {
			return i
		}
	}
	return -1
}

// ParameterNames lists the parameters in order.
func (s *Signature) ParameterNames() []string {
	names := make([]string, len(s.Parameters))
	for i, p := range s.Parameters {
		names[i] = p.Name
	}
	return names
}

// Bind puts each argument in its parameter's slot, and gives those that have none.
// The slots start undefined, and stay so for a parameter that is left out and has no fallback.
func (s *Signature) Bind(at *CallSite, args, slots []Value) (rest []Value, extra *Table) {
	unnamed := len(args) - len(at.Keywords)
	if unnamed > s.Positional && !s.Variadic {
		s.failCount(at, unnamed)
	}
	placed := copy(slots[:s.Positional], args[:unnamed])
	if s.OpenKeywords {
		extra = &Table{}
	}
	for k, name := range at.Keywords {
		switch i := s.Index(name); {
		case i < 0 && s.OpenKeywords:
			extra.Add(name, args[unnamed+k])
		case i < 0:
			at.FailWithHint(func() string { return s.keywordHint(name) }, "%s has no parameter %s", s.Name, name)
		case i < placed:
			at.Fail("%s is given twice in this call of %s", name, s.Name)
		default:
			slots[i] = args[unnamed+k]
		}
	}
	for i := range s.Parameters {
		p := &s.Parameters[i]
		if slots[i].Kind == UndefinedKind || (slots[i].Kind == NoneKind && s.DropsNone && p.Optional && !p.KeepsNone) {
			if !p.Optional {
				at.FailWithHint(func() string { return s.countHint(unnamed) }, "%s(%s) needs %s", s.Name, strings.Join(s.ParameterNames()[:s.Positional], ", "), p.Name)
			}
			slots[i] = p.Fallback
		}
	}
	return args[placed:unnamed], extra
}

func (s *Signature) failCount(at *CallSite, given int) {
	names := s.ParameterNames()
	byName := ""
	if len(names) > s.Positional {
		byName = "; give " + strings.Join(names[s.Positional:], " or ") + " by name, as in " + names[s.Positional] + "=..."
	}
	hint := func() string { return cmp.Or(s.countHint(given), byName) }
	at.FailWithHint(hint, "%s(%s) takes %s, not %d", s.Name, strings.Join(names[:s.Positional], ", "), fault.Plural(s.Positional, "argument"), given)
}

// keywordHint and countHint know the habits of other languages only for built-ins, which are those that drop None.
func (s *Signature) keywordHint(name string) string {
	if !s.DropsNone {
		return fault.Suggest(name, s.ParameterNames())
	}
	return cmp.Or(fault.KeywordHint(s.Name, name), fault.Suggest(name, s.ParameterNames()), "; help("+s.Name+") lists what it takes")
}

func (s *Signature) countHint(given int) string {
	if !s.DropsNone {
		return ""
	}
	return fault.CountHint(s.Name, given)
}

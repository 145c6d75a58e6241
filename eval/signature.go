package eval

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/lang"
)

// signature says which arguments a function takes.
type signature struct {
	name         string
	parameters   []parameter
	positional   int  // how many of the parameters can be given without their name
	variadic     bool // further arguments without a name are welcome
	openKeywords bool // further arguments with a name are welcome
}

type parameter struct {
	name     string
	optional bool
	fallback value // a built-in's default; undefined if it has none
}

// parseSignature reads the params of a built-in.
func parseSignature(name, params string) *signature {
	s := &signature{name: name}
	keywordsOnly := false
	for field := range strings.SplitSeq(params, ", ") {
		name, fallback, hasDefault := strings.Cut(field, " = ")
		switch {
		case field == "":
		case field == "*":
			keywordsOnly = true
		case strings.HasSuffix(field, "=..."):
			s.openKeywords = true
		case strings.HasSuffix(field, "..."):
			s.variadic, keywordsOnly = true, true
		default:
			name, optional := strings.CutSuffix(name, "?")
			p := parameter{name: name, optional: optional || hasDefault}
			if hasDefault {
				statements, err := lang.Parse(&lang.Source{Name: s.name, Text: fallback})
				site{}.check(err)
				p.fallback = literal(statements[0].Node)
			}
			if s.parameters = append(s.parameters, p); !keywordsOnly {
				s.positional++
			}
		}
	}
	return s
}

func (s *signature) index(name string) int {
	return slices.IndexFunc(s.parameters, func(p parameter) bool { return p.name == name })
}

func (s *signature) parameterNames() []string {
	names := make([]string, len(s.parameters))
	for i, p := range s.parameters {
		names[i] = p.name
	}
	return names
}

// bind puts each argument in its parameter's slot, and gives those that have none.
// The slots start undefined, and stay so for a parameter that is left out and has no fallback.
func (s *signature) bind(at *callSite, args, slots []value) (rest []value, extra *table) {
	unnamed := len(args) - len(at.keywords)
	if unnamed > s.positional && !s.variadic {
		s.failCount(at, unnamed)
	}
	placed := copy(slots[:s.positional], args[:unnamed])
	if s.openKeywords {
		extra = &table{}
	}
	for k, name := range at.keywords {
		switch i := s.index(name); {
		case i < 0 && s.openKeywords:
			extra.add(name, args[unnamed+k])
		case i < 0:
			at.fail("%s has no parameter %s%s", s.name, name, suggest(name, s.parameterNames()))
		case i < placed:
			at.fail("%s is given twice in this call of %s", name, s.name)
		default:
			slots[i] = args[unnamed+k]
		}
	}
	for i := placed; i < len(s.parameters); i++ {
		if p := &s.parameters[i]; slots[i].kind == undefinedKind {
			if !p.optional {
				at.fail("%s(%s) needs %s", s.name, strings.Join(s.parameterNames()[:s.positional], ", "), p.name)
			}
			slots[i] = p.fallback
		}
	}
	return args[placed:unnamed], extra
}

func (s *signature) failCount(at *callSite, given int) {
	names := s.parameterNames()
	hint := ""
	if len(names) > s.positional {
		hint = "; give " + strings.Join(names[s.positional:], " or ") + " by name, as in " + names[s.positional] + "=..."
	}
	at.fail("%s(%s) takes %s, not %d%s", s.name, strings.Join(names[:s.positional], ", "), plural(s.positional, "argument"), given, hint)
}

// Package catalog describes the built-in functions to the tools that help to write code. It needs no device.
package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
)

// Catalog finds built-ins by name.
type Catalog struct{ library *builtin.Library }

// Of gives the catalog of a library. Outside package eval, one comes from a linter or a workspace.
func Of(l *builtin.Library) Catalog { return Catalog{l} }

// Names lists every spelling of each built-in.
func (c Catalog) Names() []string { return c.library.Spellings() }

// Properties lists what may follow an array and a dot, with no parentheses.
func (Catalog) Properties() []string { return builtin.Properties() }

// Help gives the page on the built-in or the topic of that name, or "".
func (c Catalog) Help(name string) string { return c.library.HelpOn(name) }

// Find ignores letter case and underscores, as a call does. It gives nil for an unknown name.
func (c Catalog) Find(name string) *Builtin {
	b := c.library.Find(name)
	if b == nil {
		return nil
	}
	found := &Builtin{Summary: b.Help, Function: signatureOf(cmp.Or(b.Extension, b))}
	switch b.Method {
	case builtin.NotMethod:
	case builtin.Elementwise:
		for _, form := range builtin.MethodForms(b) {
			found.Methods = append(found.Methods, positionalSignature(form))
		}
	default:
		found.Methods = []Signature{found.Function.asMethod()}
	}
	return found
}

// Builtin describes a built-in function.
type Builtin struct {
	Summary  string // one line
	Function Signature
	Methods  []Signature // its forms after a dot, if it has any
}

// signatureOf labels the parameters as help does.
func signatureOf(b *builtin.Builtin) Signature {
	s, bound := Signature{Name: b.Name}, b.Signature()
	for _, label := range labelsIn(b.Usage()) {
		name, _, _ := strings.Cut(strings.Trim(label, "[]."), "=")
		p := Parameter{Name: name, Label: label}
		switch i := bound.Index(name); {
		case strings.HasSuffix(label, "=..."):
			p.Kind = OtherKeywords
		case strings.HasSuffix(label, "..."):
			p.Kind = Rest
		case i >= bound.Positional:
			p.Kind = KeywordOnly
		case bound.Parameters[i].Optional:
			p.Kind = Optional
		}
		s.Parameters = append(s.Parameters, p)
	}
	return s
}

// positionalSignature reads a form such as v.rem(x, y).
func positionalSignature(form string) Signature {
	name, _, _ := strings.Cut(form, "(")
	s := Signature{Name: name}
	for _, label := range labelsIn(form) {
		s.Parameters = append(s.Parameters, Parameter{Name: label, Label: label})
	}
	return s
}

func labelsIn(usage string) []string {
	_, list, _ := strings.Cut(strings.TrimSuffix(usage, ")"), "(")
	return slices.DeleteFunc(strings.Split(list, ", "), func(label string) bool { return label == "" })
}

package assist

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/catalog"
	"github.com/clrepl/clrepl/internal/plaintext"
)

// These keep the answers small and quick, however deep the nesting or long the text.
const (
	maxOpenCalls       = 16 // that are looked up around the cursor
	maxSignatureTokens = 2000
	maxSummaryWidth    = 500
)

// Call is a call whose arguments are being written.
type Call struct {
	// Forms are the ways to call the function. Only an elementwise method has several.
	Forms   []catalog.Signature
	Summary string
	// Form is the index of the first that takes the argument at the cursor, and Parameter that of its parameter, or -1.
	Form, Parameter int
}

// Call gives the innermost that the cursor is in. It is nil if there is none, or if its function is not known.
func (c *Cursor) Call() *Call {
	open := c.openCalls()
	if len(open) == 0 {
		return nil
	}
	call := c.callee(open[0].opener - 1)
	if call == nil {
		return nil
	}
	items := c.items(open[0], c.last+1)
	current := items[len(items)-1][0]
	followsKeyword := slices.ContainsFunc(items[:len(items)-1], func(item [2]int) bool { return c.isKeyword(item[0]) })
	for i, form := range call.Forms {
		switch {
		case c.isKeyword(current):
			call.Parameter = form.ByName(c.text(current))
		case followsKeyword:
			call.Parameter = c.nextKeyword(form, items)
		default:
			call.Parameter = form.ByPosition(len(items) - 1)
		}
		if call.Parameter >= 0 || len(items) == 1 && len(form.Parameters) == 0 && current > c.last {
			call.Form = i
			break
		}
	}
	return call
}

// nextKeyword guesses the parameter of an argument whose name is still being typed: the first that fits and has no argument yet.
func (c *Cursor) nextKeyword(form catalog.Signature, items [][2]int) int {
	typed, given := LastName(c.source.Text[:c.offset]), map[int]bool{}
	for position, item := range items[:len(items)-1] {
		if c.isKeyword(item[0]) {
			given[form.ByName(c.text(item[0]))] = true
		} else {
			given[form.ByPosition(position)] = true
		}
	}
	for i, p := range form.Parameters {
		if !given[i] && p.Kind != catalog.Rest && p.Kind != catalog.Separator && strings.HasPrefix(p.Name, typed) {
			return i
		}
	}
	return form.ByName(typed)
}

// openCalls gives the levels of the calls that the cursor is in, from the inside out.
func (c *Cursor) openCalls() (calls []*level) {
	for l := c.token(c.last).level; l != nil && len(calls) < maxOpenCalls; l = l.outer {
		if l.part == arguments {
			calls = append(calls, l)
		}
	}
	return calls
}

// callee describes the function that a token names, or gives nil.
func (c *Cursor) callee(name int) *Call {
	d, b := c.meaning(name), c.Builtins.Find(c.text(name))
	switch {
	case d != nil && d.function != nil:
		return &Call{Forms: []catalog.Signature{d.signature()}, Summary: d.summary()}
	case d != nil || b == nil:
		return nil
	case c.text(name-1) != ".":
		return &Call{Forms: []catalog.Signature{b.Function}, Summary: b.Summary}
	case len(b.Methods) > 0:
		return &Call{Forms: b.Methods, Summary: b.Summary}
	}
	return nil
}

// summary is the comment above a definition, as one paragraph.
func (d *definition) summary() string {
	return plaintext.Shortened(plaintext.Line(strings.Join(strings.Fields(d.comment()), " ")), maxSummaryWidth)
}

// signature reads the parameters of a function.
func (d *definition) signature() catalog.Signature {
	o, s, byName := d.outline, catalog.Signature{Name: d.name()}, false
	for _, item := range o.items(d.function, min(d.function.opener+maxSignatureTokens, len(o.tokens))) {
		first, end := item[0], item[1]
		if first == end {
			continue
		}
		p := catalog.Parameter{Name: o.text(first), Label: plaintext.Shortened(plaintext.Line(o.written(first, end)), maxLineWidth)}
		switch {
		case p.Name == "*":
			p.Kind, byName = catalog.Separator, true
		case o.text(first+1) == "...":
			p.Kind, byName = catalog.Rest, true
		case byName:
			p.Kind = catalog.KeywordOnly
		case o.text(first+1) == "=":
			p.Kind = catalog.Optional
		}
		s.Parameters = append(s.Parameters, p)
	}
	return s
}

// written gives some tokens on one line, with a space wherever the source has anything between them.
func (o *Outline) written(first, end int) string {
	var text strings.Builder
	for i := first; i < end; i++ {
		if i > first && o.tokens[i].offset > o.tokens[i-1].end() {
			text.WriteByte(' ')
		}
		text.WriteString(o.tokens[i].text)
	}
	return text.String()
}

package assist

import (
	"strings"

	"github.com/clrepl/clrepl/internal/plaintext"
	"github.com/clrepl/clrepl/lang"
)

// maxLineWidth cuts short a variable's line or a parameter's default, which may hold a great deal of data.
const maxLineWidth = 200

// Describe gives a page on the word at the cursor, and the place of that word. The page is "" if there is nothing to say.
func (c *Cursor) Describe() (page string, word Span) {
	i := c.word()
	if i < 0 {
		return "", Span{}
	}
	return c.page(i), c.span(i)
}

// Inspect is Describe, but failing that it describes the function whose call the cursor is in.
func (c *Cursor) Inspect() string {
	page, _ := c.Describe()
	for _, call := range c.openCalls() {
		if page == "" {
			page = c.page(call.opener - 1)
		}
	}
	return page
}

func (c *Cursor) page(i int) string {
	if c.isKeyword(i) && c.token(i).level.table == nil {
		i = c.token(i).level.opener - 1
	}
	name, isMember := c.text(i), c.text(i-1) == "."
	if d := c.meaning(i); d != nil && d.function != nil {
		return "fn " + d.signature().String() + "\n" + d.comment()
	}
	d := c.resolver().resolve(c.Outline, i)
	switch {
	case !isMember && (d == nil || !d.isLocal) && c.isVariable(name):
		return c.Workspace.Describe(name)
	case d != nil && d.isParameter: // the comment above its line is on the function
		return d.line() + "\n"
	case d != nil: // it has no value until its line has run
		return d.line() + "\n" + d.comment()
	}
	if _, isTable := c.fieldChoices(i-2, name); isMember && isTable { // a column may have a built-in's name
		return ""
	}
	return c.Builtins.Help(name)
}

func (c *Cursor) isVariable(name string) bool { return c.Workspace != nil && c.Workspace.Has(name) }

func (d *definition) offset() int { return d.outline.tokens[d.token].offset }

func (d *definition) line() string {
	before, after := lang.Position{Source: d.outline.source, Offset: d.offset()}.SplitLine()
	return plaintext.Shortened(strings.TrimSpace(before+after), maxLineWidth)
}

func (d *definition) comment() string { return lang.CommentAbove(d.outline.source.Text[:d.offset()]) }

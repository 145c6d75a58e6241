// Package assist helps someone who is typing code: it completes names, describes them, finds where they are defined,
// and tells which parameter an argument goes to. The prompt, the notebook kernel and the language server share it.
//
// An Outline is what the text of a source defines. A Cursor is a place in one, and answers the questions.
package assist

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/clrepl/clrepl/eval/catalog"
	"github.com/clrepl/clrepl/eval/lint"
	"github.com/clrepl/clrepl/eval/workspace"
	"github.com/clrepl/clrepl/lang"
)

// Span is a part of a source, counted in bytes.
type Span struct {
	Source     *lang.Source
	Start, End int
}

// Surroundings are what a source may name besides its own definitions.
type Surroundings struct {
	Builtins catalog.Catalog
	// Read gives a file that is imported or included.
	Read func(path string) (*lang.Source, error)
	// Workspace has the variables of the code that has run. It is nil in an editor, where none has.
	Workspace *workspace.Workspace
}

// Cursor is a place in a source. It reads each file once, so it serves for one question or a few.
type Cursor struct {
	Surroundings
	*Outline
	offset int
	last   int                 // the index of the last token that starts before it
	files  map[string]*Outline // nil for one that cannot be read
}

// At puts a cursor at an offset of an outline's source.
func (s Surroundings) At(o *Outline, offset int) *Cursor {
	return &Cursor{Surroundings: s, Outline: o, offset: offset, last: o.lastBefore(offset), files: map[string]*Outline{}}
}

// Offset gives the cursor's place in its source.
func (c *Cursor) Offset() int { return c.offset }

func (c *Cursor) inComment() bool {
	gap := c.source.Text[min(c.token(c.last).end(), c.offset):c.offset]
	return strings.ContainsAny(gap[strings.LastIndexAny(gap, "\r\n")+1:], "#/")
}

func (c *Cursor) inString() bool {
	t := c.token(c.last)
	return t.kind == stringToken && c.offset < t.end() || t.kind == openStringToken && c.offset <= t.end()
}

// word gives the index of the name or the reserved word that the cursor touches, or -1.
func (c *Cursor) word() int {
	for _, i := range []int{c.last + 1, c.last} {
		t := c.token(i)
		if t.offset <= c.offset && c.offset <= t.end() && (t.kind == nameToken || lang.IsReserved(t.text)) {
			return i
		}
	}
	return -1
}

// follow gives the outline of the file that a link leads to, or nil.
func (c *Cursor) follow(from *Outline, l *link) *Outline {
	if l == nil {
		return nil
	}
	path := l.path
	if !filepath.IsAbs(path) {
		path = filepath.Join(from.source.Folder, path)
	}
	if _, isRead := c.files[path]; !isRead {
		c.files[path] = nil
		if source, err := c.Read(path); err == nil {
			c.files[path] = NewOutline(source)
		}
	}
	return c.files[path]
}

// ReadFile reads a script. It refuses a pipe or a device, which could keep the user waiting for ever.
func ReadFile(path string) (*lang.Source, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", path)
	}
	return lint.Read(path)
}

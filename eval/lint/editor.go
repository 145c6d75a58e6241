package lint

import (
	"github.com/clrepl/clrepl/eval/catalog"
	"github.com/clrepl/clrepl/lang"
)

// This file has what the language server needs beyond Check.

// Builtins describes the functions that the linter checks calls against.
func (l *Linter) Builtins() catalog.Catalog { return catalog.Of(l.library) }

// CheckEdited is Check where some other files are open in an editor, so that their texts count and not what is saved.
// It also gives each file that the script leads to, with the offset in the script of the path that first does.
func (l *Linter) CheckEdited(source *lang.Source, others []*lang.Source) (faults []*lang.Error, reached map[*lang.Source]int) {
	files := newFileSet()
	c := l.newCheck(files, files.add(source))
	for _, other := range others {
		files.add(other)
	}
	c.run()
	reached = map[*lang.Source]int{}
	for _, f := range files.byPath {
		if f.entry != nil {
			reached[f.source] = f.entry.Offset
		}
	}
	return worded(sorted(c.findings)), reached
}

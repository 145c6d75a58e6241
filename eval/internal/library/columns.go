package library

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
)

// renameColumns is in Go since a function of std takes no keywords but those that it names. No parameter has a name, as a column may have any.
func renameColumns(c *builtin.Call) value.Value {
	if (len(c.Rest) != 1 && len(c.Rest) != 3) || c.Rest[0].Kind != value.TableKind {
		c.Fail(`give a table and its new names, as in rename(t, old="new") or rename(t, "old name", "new")`)
	}
	t := c.Rest[0].Table()
	old, fresh := slices.Clone(c.Extra.Names), []string(nil)
	for i, x := range c.Extra.Values {
		if x.Kind != value.StringKind {
			c.Fail("the new name of %q must be a string, not %s", old[i], x.Describe())
		}
		fresh = append(fresh, x.Text())
	}
	if len(c.Rest) > 1 {
		old, fresh = append(old, namesIn(c, c.Rest[1])...), append(fresh, namesIn(c, c.Rest[2])...)
	}
	if len(old) != len(fresh) {
		c.Fail("there are %d old names and %d new ones", len(old), len(fresh))
	}
	names, isRenamed := slices.Clone(t.Names), make([]bool, len(t.Names))
	for i, name := range old {
		column := t.Place(c.At.Site, name)
		if isRenamed[column] {
			c.Fail("%q is renamed twice", name)
		}
		names[column], isRenamed[column] = fresh[i], true
	}
	renamed := &value.Table{}
	for i, name := range names {
		if renamed.Find(name) >= 0 {
			c.Fail("two columns would be called %q", name)
		}
		renamed.Add(name, t.Values[i])
	}
	return value.OfTable(renamed)
}

func namesIn(c *builtin.Call, x value.Value) []string {
	if x.Kind == value.StringKind {
		return []string{x.Text()}
	}
	if !x.IsText() {
		c.Fail("names must be a string or a list of strings, not %s", x.Describe())
	}
	return x.List().Strings(c.At.Site)
}

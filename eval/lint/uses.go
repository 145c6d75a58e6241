package lint

import (
	"errors"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/hint"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
)

// This file is the second pass.

func (c *check) checkUse(u use) {
	switch n := u.node; n.Kind {
	case lang.Name:
		c.checkName(n, u.place, u.member)
	case lang.Call:
		c.checkCall(n, u.place)
	case lang.Method:
		c.checkMethod(n, u.place)
	case lang.Field:
		if owners := c.meanings(n.Kids[0], u.place); len(c.members(owners, n.Text)) == 0 {
			c.reportNoMember(n, u.place, owners[0].module)
		}
	}
}

func (c *check) checkName(n *lang.Node, p place, member string) {
	for holder, hides := range p.holders(n.Text) {
		if c.mayHaveValue(holder, n.Text) || holder.mayBeUnseen() {
			return
		}
		if hides {
			c.reportError(p, n.Offset, errors.New(hint.NoValueYet(n.Text)))
			return
		}
	}
	if c.predefined(n.Text, p).Kind == value.UndefinedKind {
		c.report(p, n.Offset, func(hints hint.Scope) string {
			return hints.NotDefined(p.site(n.Offset), n.Text, member, p.scope.function)
		})
	}
}

func (c *check) checkCall(n *lang.Node, p place) {
	callee := n.Kids[0]
	callees := c.callees(callee, p)
	if callee.Kind == lang.Name && !slices.ContainsFunc(callees, func(m meaning) bool { return m.kind == builtinFunction }) && !c.mayBeCalled(callee.Text, p) {
		c.checkName(callee, p, "")
		return
	}
	c.checkArguments(n, p, callees)
	if len(callees) == 1 && callees[0].builtin == c.library.Import {
		c.imported(n, p)
	}
}

// mayBeCalled reports whether a variable of that name may have a value, even if a nearer one has none.
func (c *check) mayBeCalled(name string, p place) bool {
	for holder := range p.holders(name) {
		if c.mayHaveValue(holder, name) {
			return true
		}
	}
	return false
}

// checkMethod needs to know the receiver, since a table may have a function of any name.
func (c *check) checkMethod(n *lang.Node, p place) {
	receivers, b := c.meanings(n.Kids[0], p), c.library.Find(n.Text)
	isMethod := b != nil && b.Method != builtin.NotMethod
	switch members := c.members(receivers, n.Text); {
	case all(receivers, meaning.isPlain) && isMethod:
		c.checkForm(n, p, b)
	case isMethod && len(members) == 0:
	case len(members) == 0 && b == nil && fault.MemberHint(n.Text) == "":
		c.reportNoMember(n, p, receivers[0].module)
	case len(members) == 0, all(receivers, meaning.isPlain):
		c.report(p, n.Offset, func(hints hint.Scope) string { return hints.NoMethod(p.site(n.Offset), n.Kids[0].Text, n.Text) })
	default:
		c.checkArguments(n, p, members)
	}
}

func (c *check) reportNoMember(n *lang.Node, p place, m *module) {
	c.report(p, n.Offset, func(hints hint.Scope) string {
		table := &value.Table{}
		if !hints.IsBrief {
			table.Names = slices.DeleteFunc(slices.Clone(c.globalNames(m)), func(name string) bool { return name == n.Text })
		}
		return failure(func() { table.Place(fault.Site{}, n.Text) }).Error()
	})
}

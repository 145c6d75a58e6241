package eval

import "github.com/clrepl/clrepl/lang"

// carrySearch finds the variables that carry a value from one iteration of a loop to the next:
// those that the body writes, and may read before it has replaced them.
type carrySearch struct {
	compiler  *compiler
	replaced  map[string]bool // on every path to here
	readEarly map[string]bool
	written   map[string]bool
	names     []string // the keys of written, in order
}

// carried gives the loop-carried variables of a While or For node.
func (c *compiler) carried(loop *lang.Node) []*variable {
	s := &carrySearch{compiler: c, replaced: map[string]bool{}, readEarly: map[string]bool{}, written: map[string]bool{}}
	if loop.Kind == lang.For {
		s.replaced[loop.Text] = true
	} else {
		s.visit(loop.Kids[0])
	}
	s.visit(loop.Kids[1])
	var variables []*variable
	for _, name := range s.names {
		if s.readEarly[name] {
			variables = append(variables, c.variable(name))
		}
	}
	return variables
}

func (s *carrySearch) write(name string) {
	if name != "" && !s.written[name] {
		s.written[name] = true
		s.names = append(s.names, name)
	}
}

// visit walks a node in the order of evaluation, and gives the names that it was the first to replace.
func (s *carrySearch) visit(n *lang.Node) (replaced []string) {
	switch {
	case n == nil, n.Kind == lang.Function:
		return nil
	case n.Kind == lang.Name && !s.replaced[n.Text]:
		s.readEarly[n.Text] = true
	case n.Kind == lang.Assign:
		return s.visitAssignment(n)
	case n.Kind == lang.Method && s.compiler.methodWrites(n):
		s.write(rootName(n.Kids[0]))
	}
	for _, kid := range n.Kids {
		replaced = append(replaced, s.visit(kid)...)
	}
	if n.Kind == lang.Block { // it may not run
		for _, name := range replaced {
			delete(s.replaced, name)
		}
	}
	return nil
}

func (s *carrySearch) visitAssignment(n *lang.Node) (replaced []string) {
	s.visit(n.Kids[1])
	for _, target := range n.Kids[0].Kids {
		s.write(rootName(target))
		if n.Text != "" || target.Kind != lang.Name {
			s.visit(target)
		} else if !s.replaced[target.Text] {
			s.replaced[target.Text] = true
			replaced = append(replaced, target.Text)
		}
	}
	return replaced
}

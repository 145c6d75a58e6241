package lu

import "slices"

// A child joins its parent if that stores at most fewZeros zeros, or one in zeroShare of their entries. Tiny fronts cost more than such zeros.
const fewZeros, zeroShare = 16, 12

// tree is the assembly tree, with each subtree in one run that ends at its root.
type tree struct {
	nodes []node
	// variables has those of each node in turn.
	variables []int32
}

type node struct {
	// A front has a row and a column for each pivot, and for each later variable of its border.
	pivots, border int32
	children       int32
}

// entries counts those of the factors, if no pivot is delayed.
func (t *tree) entries() (total float64) {
	for _, n := range t.nodes {
		total += float64(n.pivots) * float64(n.pivots+2*n.border)
	}
	return total
}

// newTree takes the vertices after elimination, and the pivots in order. The variables that were left out make the root.
func newTree(vertices []vertex, pivots []int32) *tree {
	root := int32(len(pivots))
	nodeOf := slices.Repeat([]int32{none}, len(vertices))
	nodes, parents := make([]node, root+1), make([]int32, root)
	for k, p := range pivots {
		nodeOf[p], nodes[k] = int32(k), node{pivots: vertices[p].weight, border: vertices[p].degree}
	}
	for k, p := range pivots {
		parents[k] = root
		if owner := vertices[p].owner; owner != none {
			parents[k] = nodeOf[owner]
		}
	}
	var chain []int32
	for i := range vertices {
		last := int32(i)
		for chain = chain[:0]; nodeOf[last] == none && vertices[last].owner != none; last = vertices[last].owner {
			chain = append(chain, last)
		}
		if nodeOf[last] == none {
			nodeOf[last] = root
			nodes[root].pivots++
		}
		for _, j := range chain {
			nodeOf[j] = nodeOf[last]
		}
	}

	places, ordered := postorder(nodes, parents, amalgamate(nodes, parents))
	t, next := &tree{nodes: ordered, variables: make([]int32, len(vertices))}, make([]int32, len(ordered))
	for k, n := range ordered[:len(ordered)-1] {
		next[k+1] = next[k] + n.pivots
	}
	for i, k := range nodeOf {
		t.variables[next[places[k]]] = int32(i)
		next[places[k]]++
	}
	return t
}

// amalgamate moves the pivots of some nodes to their parents, and tells which.
func amalgamate(nodes []node, parents []int32) (joined []bool) {
	joined = make([]bool, len(nodes))
	zeros := make([]int64, len(nodes))
	for k, parent := range parents {
		child, p := nodes[k], &nodes[parent]
		both := int64(child.pivots + p.pivots)
		stored := zeros[k] + zeros[parent] + int64(child.pivots)*int64(p.pivots+p.border-child.border)
		if int(parent) < len(parents) && stored <= max(fewZeros, both*(both/2+int64(p.border))/zeroShare) {
			joined[k], zeros[parent], p.pivots = true, stored, int32(both)
		}
	}
	return joined
}

// postorder gives the nodes that have not joined another, and where each node has gone. A parent comes after its children.
func postorder(nodes []node, parents []int32, joined []bool) (places []int32, ordered []node) {
	root := len(parents)
	descendants := make([]int32, len(nodes))
	for k, parent := range parents {
		descendants[parent] += descendants[k]
		if !joined[k] {
			descendants[parent]++
		}
	}
	places, ordered = make([]int32, len(nodes)), make([]node, descendants[root]+1)
	free := make([]int32, len(ordered)) // the subtrees of the node at each place fill the places before it, downward
	place := func(k int, at int32) { places[k], ordered[at], free[at] = at, nodes[k], at-1 }
	place(root, descendants[root])
	for k, parent := range slices.Backward(parents) {
		above := places[parent]
		if joined[k] {
			places[k] = above
			continue
		}
		place(k, free[above])
		free[above] -= descendants[k] + 1
		ordered[above].children++
	}
	return places, ordered
}

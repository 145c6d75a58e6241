package lu

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
)

// This file is the ordering of Amestoy, Davis and Duff (An approximate minimum degree ordering algorithm, 1996). It works
// on the quotient graph, in which an eliminated variable becomes an element that stands for the clique of its neighbours.

type state uint8

const (
	variable state = iota
	element
	gone // a variable that was merged into another, or an element that was absorbed
)

type vertex struct {
	// adjacent has a variable's elements and then its variables, or an element's variables. Some may be gone.
	adjacent []int32
	elements int32
	// weight counts the variables that have been merged into this one.
	weight int32
	// degree bounds the weight of a variable's neighbours. Of an element it is the weight of its variables.
	degree int32
	// visited is the last pivot whose clique held this variable, or met this element. outside is the weight of the element beyond that clique.
	visited, outside int32
	// next and previous link the variables of one degree, and next for a while those of one hash.
	next, previous int32
	// owner is the vertex that this one was merged into or absorbed by.
	owner int32
	state state
}

type quotientGraph struct {
	vertices  []vertex
	byDegree  []int32
	byHash    []int32
	hashes    []int32 // that are in use
	marked    []bool  // the neighbours of the variable that others are being compared with
	least     int32   // no degree is lower
	remaining int32
}

// eliminationTree orders a symmetric pattern that has no diagonal, and overwrites it.
func eliminationTree(neighbours [][]int32, stop <-chan struct{}) (*tree, error) {
	g := newQuotientGraph(neighbours)
	var pivots []int32
	for g.remaining > 0 {
		if len(pivots)%1024 == 0 && ir.Stopped(stop) {
			return nil, ir.ErrInterrupted
		}
		for g.byDegree[g.least] == none {
			g.least++
		}
		pivots = append(pivots, g.byDegree[g.least])
		g.eliminate(g.byDegree[g.least])
	}
	return newTree(g.vertices, pivots), nil
}

// newQuotientGraph leaves out the variables with very many neighbours, which would make each step slow. They stay without an owner.
func newQuotientGraph(neighbours [][]int32) *quotientGraph {
	n := len(neighbours)
	empty := func() []int32 { return slices.Repeat([]int32{none}, n) }
	g := &quotientGraph{vertices: make([]vertex, n), byDegree: empty(), byHash: empty(), marked: make([]bool, n)}
	for i, adjacent := range neighbours {
		g.vertices[i] = vertex{adjacent: adjacent, weight: 1, degree: int32(len(adjacent)), visited: none, owner: none}
		if float64(len(adjacent)) > 10*math.Sqrt(float64(n)) {
			g.vertices[i].state = gone
			continue
		}
		g.list(int32(i))
		g.remaining++
	}
	return g
}

func (g *quotientGraph) list(i int32) {
	v := &g.vertices[i]
	v.next, v.previous = g.byDegree[v.degree], none
	if v.next != none {
		g.vertices[v.next].previous = i
	}
	g.byDegree[v.degree], g.least = i, min(g.least, v.degree)
}

func (g *quotientGraph) unlist(i int32) {
	v := &g.vertices[i]
	if v.next != none {
		g.vertices[v.next].previous = v.previous
	}
	if v.previous != none {
		g.vertices[v.previous].next = v.next
	} else {
		g.byDegree[v.degree] = v.next
	}
}

func (g *quotientGraph) eliminate(pivot int32) {
	p := &g.vertices[pivot]
	g.unlist(pivot)
	g.formClique(pivot)
	g.measureElements(pivot)
	for _, i := range p.adjacent {
		g.update(i, pivot)
	}
	g.mergeIndistinguishable()
	g.remaining -= p.weight
	p.adjacent = slices.DeleteFunc(p.adjacent, func(i int32) bool { return g.vertices[i].state != variable })
	for _, i := range p.adjacent {
		v := &g.vertices[i]
		v.degree = min(v.degree+p.degree, g.remaining) - v.weight
		g.list(i)
	}
}

// formClique makes the pivot an element, which absorbs those that it was in.
func (g *quotientGraph) formClique(pivot int32) {
	p := &g.vertices[pivot]
	clique := make([]int32, 0, min(p.degree, 64))
	p.state, p.degree = element, 0
	add := func(variables []int32) {
		for _, i := range variables {
			if v := &g.vertices[i]; v.state == variable && v.visited != pivot {
				g.unlist(i)
				v.visited, p.degree, clique = pivot, p.degree+v.weight, append(clique, i)
			}
		}
	}
	for _, e := range p.adjacent[:p.elements] {
		if g.vertices[e].state == element {
			add(g.vertices[e].adjacent)
			g.remove(e, pivot)
		}
	}
	add(p.adjacent[p.elements:])
	p.adjacent = clique
}

func (g *quotientGraph) remove(i, owner int32) {
	v := &g.vertices[i]
	v.state, v.owner, v.adjacent = gone, owner, nil
}

func (g *quotientGraph) measureElements(pivot int32) {
	for _, i := range g.vertices[pivot].adjacent {
		v := &g.vertices[i]
		for _, j := range v.adjacent[:v.elements] {
			e := &g.vertices[j]
			if e.visited != pivot {
				e.visited, e.outside = pivot, e.degree
			}
			e.outside -= v.weight
		}
	}
}

// update drops the neighbours of a variable that the pivot's clique covers, and bounds its degree beyond that clique.
func (g *quotientGraph) update(i, pivot int32) {
	v, p := &g.vertices[i], &g.vertices[pivot]
	kept, degree, hash := v.adjacent[:0], int64(0), uint32(0)
	for _, j := range v.adjacent[:v.elements] {
		if e := &g.vertices[j]; e.state == element && e.outside == 0 {
			g.remove(j, pivot)
		} else if e.state == element {
			kept, degree, hash = append(kept, j), degree+int64(e.outside), hash+uint32(j)
		}
	}
	elements := len(kept)
	for _, j := range v.adjacent[v.elements:] {
		if u := &g.vertices[j]; u.state == variable && u.visited != pivot {
			kept, degree, hash = append(kept, j), degree+int64(u.weight), hash+uint32(j)
		}
	}
	if len(kept) == 0 { // it is eliminated with the pivot, at no further fill
		p.weight, p.degree = p.weight+v.weight, p.degree-v.weight
		g.remove(i, pivot)
		return
	}
	// There is room, as the pivot or an element that it absorbed has been dropped.
	v.adjacent, v.elements, v.degree = slices.Insert(kept, elements, pivot), int32(elements)+1, int32(min(int64(v.degree), degree))
	bucket := int32(hash % uint32(len(g.byHash)))
	if g.byHash[bucket] == none {
		g.hashes = append(g.hashes, bucket)
	}
	v.next, g.byHash[bucket] = g.byHash[bucket], i
}

// mergeIndistinguishable joins the variables of the clique that have the same neighbours.
func (g *quotientGraph) mergeIndistinguishable() {
	for _, bucket := range g.hashes {
		for i := g.byHash[bucket]; i != none; i = g.vertices[i].next {
			if v := &g.vertices[i]; v.state == variable && v.next != none {
				g.mergeInto(i)
			}
		}
		g.byHash[bucket] = none
	}
	g.hashes = g.hashes[:0]
}

func (g *quotientGraph) mergeInto(i int32) {
	v := &g.vertices[i]
	for _, k := range v.adjacent {
		g.marked[k] = true
	}
	for j := v.next; j != none; j = g.vertices[j].next {
		u := &g.vertices[j]
		if len(u.adjacent) == len(v.adjacent) && !slices.ContainsFunc(u.adjacent, func(k int32) bool { return !g.marked[k] }) {
			v.weight += u.weight
			g.remove(j, i)
		}
	}
	for _, k := range v.adjacent {
		g.marked[k] = false
	}
}

// symmetricPattern lists, for each i, the other j for which m or its transpose t has an entry.
func symmetricPattern[T Element](m, t *Matrix[T]) [][]int32 {
	neighbours, seenBy := make([][]int32, m.order()), slices.Repeat([]int32{none}, int(m.order()))
	room := make([]int32, 0, 2*len(m.Columns))
	for i := range m.order() {
		start := len(room)
		seenBy[i] = i
		for _, side := range [...]*Matrix[T]{m, t} {
			columns, _ := side.row(i)
			for _, j := range columns {
				if seenBy[j] != i {
					seenBy[j], room = i, append(room, j)
				}
			}
		}
		neighbours[i] = slices.Clip(room[start:])
	}
	return neighbours
}

package derive

import (
	"math"
	"slices"
)

// network is a flow network in which only nodes can be cut. A node is two vertices, with an arc of its cost between them.
type network struct {
	arcs    []arc // each is followed by its reverse
	leaving [][]int
}

type arc struct {
	to   int
	room float64
}

const source, sink = 0, 1

func newNetwork() *network { return &network{leaving: make([][]int, 2)} }

func (g *network) addArc(from, to int, room float64) {
	g.leaving[from], g.leaving[to] = append(g.leaving[from], len(g.arcs)), append(g.leaving[to], len(g.arcs)+1)
	g.arcs = append(g.arcs, arc{to, room}, arc{from, 0})
}

func (g *network) addCuttable(cost float64) (node int) {
	node, g.leaving = len(g.leaving), append(g.leaving, nil, nil)
	g.addArc(node, node+1, cost)
	return node
}

func (g *network) join(from, to int) { g.addArc(from+1, to, math.Inf(1)) }
func (g *network) lose(node int)     { g.addArc(source, node, math.Inf(1)) }
func (g *network) need(node int)     { g.addArc(node+1, sink, math.Inf(1)) }

// minimumCut is the method of Edmonds and Karp. Of the cheapest cuts it gives the one that is nearest to what is needed.
func (g *network) minimumCut() (isCut func(node int) bool) {
	for {
		onward := g.pathsToSink()
		if onward[source] < 0 {
			return func(node int) bool { return onward[node] < 0 && onward[node+1] >= 0 }
		}
		flow := math.Inf(1)
		for v := source; v != sink; v = g.arcs[onward[v]].to {
			flow = min(flow, g.arcs[onward[v]].room)
		}
		for v := source; v != sink; v = g.arcs[onward[v]].to {
			g.arcs[onward[v]].room -= flow
			g.arcs[onward[v]^1].room += flow
		}
	}
}

// pathsToSink gives each vertex the first arc of a shortest path with room, or -1.
func (g *network) pathsToSink() []int {
	onward := slices.Repeat([]int{-1}, len(g.leaving))
	onward[sink] = 0
	for queue := []int{sink}; len(queue) > 0; queue = queue[1:] {
		for _, back := range g.leaving[queue[0]] {
			if from := g.arcs[back].to; onward[from] < 0 && g.arcs[back^1].room > 0 {
				onward[from], queue = back^1, append(queue, from)
			}
		}
	}
	return onward
}

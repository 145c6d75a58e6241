package nest

import (
	"fmt"
	"slices"
	"strings"
)

// Machine is what a plan needs to know of a device.
type Machine struct {
	Kernels bool // it is a Device; otherwise its arrays are in the host's memory
	GPU     bool
	Doubles bool
	Atomics bool  // on 64 bits
	Units   int64 // compute units
	Lanes   int64 // the most work-items in a group
	Threads int64 // of the host
	// Resident is how many groups are known to run at the same time, so that they can wait for each other.
	Resident int64
	// AlwaysPersistent lets tests reach that route at small sizes.
	AlwaysPersistent bool
}

// Route is where a nest runs.
type Route uint8

// The routes.
const (
	StepByStep Route = iota // nowhere: the interpreter is faster
	Processor
	OneGroup
	Grid       // the iterations of the root are spread over the device
	Persistent // many groups stay for the whole root, and share the loops inside it
)

// Spread says how the iterations of a loop, and of the inner loops that are collapsed with it, are distributed.
type Spread struct {
	Loops  []*Stmt
	Groups bool // each goes to a whole group, and not to a work-item
	Wide   bool // all groups of a Persistent plan share them, and not only the lanes of one
}

// Plan is how a nest runs. It follows from the nest, its sizes and the machine, and never from a clock.
type Plan struct {
	Route   Route
	Spreads map[*Stmt]Spread
	Lanes   int64
	Groups  int64 // or threads
	// Schedule is empty unless the route is Persistent.
	Schedule Schedule
	// OneEach is set if a launch has a work-item for each iteration, which lets the device even out their lengths.
	OneEach bool
	// MayAbandon is set if the run can end as Abandoned, so that what it overwrites must be kept.
	MayAbandon bool
	// Time is the nanoseconds that it should take, and StepTime those that the interpreter would.
	Time, StepTime float64
	// Needs is set if the Time is infinite for want of memory: the least Room with which there would be a plan.
	Needs float64
}

// Key tells apart the plans for one nest that need different kernels.
func (p *Plan) Key() string {
	parts := []string{fmt.Sprint(p.Route, p.Lanes, p.OneEach, p.Schedule.key)}
	for loop, spread := range p.Spreads {
		parts = append(parts, fmt.Sprint(loop.summary.number, len(spread.Loops), spread.Groups, spread.Wide))
	}
	slices.Sort(parts[1:])
	return strings.Join(parts, ";")
}

// Workers is how many regions a scratch buffer needs. A group's number comes before those of all work-items, and before
// those comes the one that all groups of a Persistent plan share.
func (p *Plan) Workers(n *Nest, buffer int) int64 {
	if n.Buffers[buffer].Shared {
		return 1
	}
	common, groups, items := int64(0), p.Groups, int64(0)
	if p.Route == Persistent {
		common, groups = 1, 0
	}
	for loop, spread := range p.Spreads {
		if loop.OfScript() && !walk(loop.Body, func(s *Stmt) bool { return s.Kind != Store || s.Buffer != buffer }) {
			groups = p.Groups
			if !spread.Groups {
				items = p.Groups * p.Lanes
			}
		}
	}
	return common + groups + items
}

// Situation is what a plan must allow for, besides the sizes.
type Situation struct {
	Machine
	Given, Written float64 // bytes in the script's arrays that the nest uses, and in those that it writes
	Shared         float64 // bytes of the written ones that must be copied in any case
	Pending        float64 // bytes that must be computed first
	Growth         int64   // see Estimate.Capacity
	Room           float64 // bytes that are free
	InOrder        bool    // the script's loops must not be spread
	// Patience is how many times slower than the interpreter a compiled route may be, if that is more than 1.
	Patience float64
	// Insist asks for a compiled route, on the device itself if it can run the nest, however slow.
	Insist bool
	// DeclaredParallel is set for a map or a parallel for, which on a device runs as a grid unless InOrder is set.
	// OnProcessor rules out the device.
	DeclaredParallel, OnProcessor bool
}

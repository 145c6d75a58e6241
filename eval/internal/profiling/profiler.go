// Package profiling gives a profile its lines, from the places in a script, and makes its Report.
// Package gpu/profile does the measuring.
package profiling

import (
	"strings"
	"time"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/profile"
	"github.com/clrepl/clrepl/lang"
)

// Profiler is a profile that is being made.
type Profiler struct {
	*profile.Profile
	dev         *graph.Device
	started     time.Time
	before      graph.Stats
	compileTime time.Duration // of the device, at the start

	bySite map[fault.Site]*profile.Line
	byText map[lineKey]*profile.Line
	lines  []sourceLine
	loops  []Loop
}

// lineKey is the same for a line of a file that is included twice.
type lineKey struct {
	file   string
	offset int
	text   string
}

type sourceLine struct {
	*profile.Line
	at   lang.Position
	text string
}

// Loop is a loop of the script that has run.
type Loop interface {
	// Site is where it starts.
	Site() fault.Site
	// Shortfall says how its latest run was not wholly compiled.
	Shortfall() Shortfall
	// InnerLoops lists the loops that were compiled as parts of it.
	InnerLoops() []fault.Site
}

// Shortfall is what keeps a loop from compiling wholly. It has no Causes if nothing does.
type Shortfall struct {
	Kind   ShortfallKind
	Causes []Cause
}

// ShortfallKind says how much of a loop the interpreter runs.
type ShortfallKind uint8

// The kinds, the most worth knowing first.
const (
	Refused  ShortfallKind = iota // all of it, since it cannot be compiled
	Partly                        // some statements or calls
	Unrepaid                      // all of it, since compiling would not gain
)

// Cause is a reason, and the place that it is about, if there is one.
type Cause struct {
	At  fault.Site
	Why string
}

// Start begins one.
func Start(dev *graph.Device) *Profiler {
	dev.ResetPeak()
	return &Profiler{
		dev: dev, started: time.Now(), before: dev.Stats(), compileTime: dev.CompileTime(), Profile: dev.StartProfile(),
		bySite: map[fault.Site]*profile.Line{}, byText: map[lineKey]*profile.Line{},
	}
}

// LineAt gives the line of a place in the script.
func (p *Profiler) LineAt(at fault.Site) *profile.Line {
	if line := p.bySite[at]; line != nil {
		return line
	}
	before, after := lang.Position(at).SplitLine()
	start := at.Offset - len(before)
	key := lineKey{at.Source.Name, start, at.Source.Text[start : at.Offset+len(after)]}
	if p.byText[key] == nil {
		p.byText[key] = p.NewLine()
		p.lines = append(p.lines, sourceLine{p.byText[key], lang.Position(at), strings.TrimSpace(key.text)})
	}
	p.bySite[at] = p.byText[key]
	return p.byText[key]
}

// EnterAt makes the line of a place the current one, and gives the one that was.
func (p *Profiler) EnterAt(at fault.Site) (outer *profile.Line) {
	outer = p.Current()
	p.Enter(p.LineAt(at))
	return outer
}

// NoteLoop has the report ask a loop how it ran.
func (p *Profiler) NoteLoop(loop Loop) { p.loops = append(p.loops, loop) }

// Block remembers the lines of a block's statements.
type Block struct {
	Source *lang.Source
	Node   *lang.Node

	profiler *Profiler
	lines    []*profile.Line
}

// In gives a line for each statement.
func (b *Block) In(p *Profiler) []*profile.Line {
	if b.profiler != p {
		b.find(p)
	}
	return b.lines
}

func (b *Block) find(p *Profiler) {
	b.profiler, b.lines = p, nil
	for _, n := range b.Node.Kids {
		b.lines = append(b.lines, p.LineAt(fault.Site{Source: b.Source, Offset: n.Offset}))
	}
}

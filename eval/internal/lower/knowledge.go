package lower

import (
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
)

// knowledge is what the passes have learnt.
type knowledge struct {
	again       bool // the pass under way has learnt something, so another must follow
	root        callFacts
	draws       bool
	givesBool   bool                    // of a recursion
	roles       map[int]role            // of the accesses of a parallel for
	counts      bool                    // some of them claim
	interpreted map[*lang.Node]*Refusal // statements under a condition that the interpreter has to do
	calledOut   map[*lang.Node]*Refusal // see callouts.go
	foreign     map[string]bool
}

func newKnowledge() *knowledge {
	return &knowledge{interpreted: map[*lang.Node]*Refusal{}, calledOut: map[*lang.Node]*Refusal{}, foreign: map[string]bool{}}
}

// restart is thrown when a pass cannot go on without what it has just learnt.
type restart struct {
	// within is the call of std that the fact is about, if it is about nothing else.
	within *function
}

// learn notes a fact, and asks for another pass if it is new.
func (k *knowledge) learn(fact *bool) {
	k.again, *fact = k.again || !*fact, true
}

// callFacts is what lasts of a function from one pass to the next.
type callFacts struct {
	facts map[string]*facts
	calls map[*lang.Node]*callFacts
}

func (i *callFacts) factsOf(name string) *facts {
	if i.facts == nil {
		i.facts = map[string]*facts{}
	}
	if i.facts[name] == nil {
		i.facts[name] = &facts{}
	}
	return i.facts[name]
}

func (i *callFacts) called(at *lang.Node) *callFacts {
	if i.calls == nil {
		i.calls = map[*lang.Node]*callFacts{}
	}
	if i.calls[at] == nil {
		i.calls[at] = &callFacts{}
	}
	return i.calls[at]
}

// facts are what earlier passes have learnt of a variable.
type facts struct {
	loaded        bool     // the loop may read the value from before it
	polymorphic   bool     // it has more than one slot
	flagRead      bool     // its flag is read
	partlyWritten bool     // part of it is written
	anyLength     uint     // a bit for each axis that has length 1 only in some of its values
	resizes       bool     // an array from before the loop gets other lengths, so it moves to scratch memory
	grows         bool     // a list in it is kept as rows; see rows.go
	item          slotKind // of such a list, once one has been appended
	isPromoted    bool     // what is appended to its array changes the type of that
	indexes       bool     // it is wanted as an integer
	fraction      bool     // it may not be one
	negative      bool
	combined      bool          // a parallel for combines into it
	atomic        bool          // iterations may do so at one element
	unproved      bool          // they may race at one
	uses          []use         // that a RaceChecking program must record for it
	combiner      ops.Code      // of a total
	isComplex     bool          // of a total
	kinds         []ops.Operand // of the numbers that a kernel assigns it
	unifies       bool          // it has one type for them all
	mustCopy      bool          // it can neither be borrowed, nor alias another
	isFixed       bool          // it is given something that is neither a number nor an array
	mayBeNone     bool
	changedKeys   []string // of a list or a table from outside: the items that the loop writes
	needsSlot     bool     // of a variable in std: it cannot stay an expression
	returnsEarly  bool     // of a call in std: it does so under a condition that only the run can tell
	speculates    bool     // of a call of std: its rare paths cannot be lowered
	isUnrolled    bool     // of a loop: it is written out
	isLooped      bool     // of a comprehension: it cannot be written out
}

// Package port passes values between a running nest and the interpreter. A [Like] describes a value without its elements,
// a [Sighting] remembers what an expression has given, and a [Port] is scratch memory for rows of values that are alike.
// The package knows no syntax tree and no variable.
package port

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// mostParts bounds a list or a table that passes through a port, where each number or array in it takes a buffer.
	mostParts = 16
	// mostChanges of shape or of kind are taken for accidents. After that, the value is expected to keep changing.
	mostChanges = 2
)

// Like is a number or an array, or a list, a table or a tuple of such values.
type Like struct {
	Kind value.Kind
	Type ir.Type
	// Shape has rank 0 for a number. Code is made for its rank and its axes of length 1 alone.
	Shape         graph.Shape
	Keys          []string // of a table
	Parts         []Like
	Parenthesised bool
}

// LikeOf reports false for a value that cannot pass through a port.
func LikeOf(x value.Value) (like Like, fits bool) {
	room := mostParts
	return likeOf(x, &room)
}

func likeOf(x value.Value, room *int) (Like, bool) {
	like := Like{Kind: x.Kind, Parenthesised: x.IsParenthesised()}
	if x.IsNumeric() {
		like.Type = value.TypeOf(x)
		if x.Kind == value.ArrayKind {
			like.Shape = x.Array().Shape()
		}
		return like, like.Shape.Size() < emit.LargestArray
	}
	*room -= len(x.Parts())
	if len(x.Parts()) == 0 || *room < 0 || x.Kind == value.PictureKind || x.Kind == value.SparseKind || (x.Kind == value.TableKind && (x.Table().IsReport || x.Table().IsZip)) {
		return like, false
	}
	if x.Kind == value.TableKind {
		like.Keys = slices.Clone(x.Table().Names)
	}
	for _, part := range x.Parts() {
		inner, fits := likeOf(part, room)
		if !fits {
			return like, false
		}
		like.Parts = append(like.Parts, inner)
	}
	return like, true
}

// Matches reports whether the same code serves both.
func (l *Like) Matches(other *Like) bool {
	if l.Kind != other.Kind || l.Type != other.Type || l.Shape.Rank != other.Shape.Rank || l.Parenthesised != other.Parenthesised {
		return false
	}
	return slices.Equal(l.Keys, other.Keys) && slices.EqualFunc(l.Parts, other.Parts, func(a, b Like) bool { return a.Matches(&b) })
}

// leaves lists the numbers and the arrays.
func (l *Like) leaves() (leaves []*Like) {
	if l.Parts == nil {
		return []*Like{l}
	}
	for i := range l.Parts {
		leaves = append(leaves, l.Parts[i].leaves()...)
	}
	return leaves
}

// Size counts the elements.
func (l *Like) Size() (size int64) {
	for _, leaf := range l.leaves() {
		size += leaf.Shape.Size()
	}
	return size
}

// Sighting is what an expression gave when it was last watched.
type Sighting struct {
	Like
	Seen bool
	fits bool
	// How often a compiled loop has met another kind of value than it expected, and another shape.
	otherKinds, otherShapes int
}

// See notes a value.
func (s *Sighting) See(x value.Value) {
	s.Seen = true
	s.Like, s.fits = LikeOf(x)
}

// Surprise notes a value that a port could not take.
func (s *Sighting) Surprise(x value.Value) {
	before := s.Like
	s.See(x)
	if s.fits && s.Matches(&before) {
		s.otherShapes++
	} else {
		s.otherKinds++
	}
}

// IsSteady reports whether a port can be expected to take the next value. A list is ruled out, as it is likely to grow.
func (s *Sighting) IsSteady() bool {
	return s != nil && s.fits && s.Kind != value.ListKind && s.otherKinds <= mostChanges
}

// Varies reports whether its shape is likely to change from one iteration to the next.
func (s *Sighting) Varies() bool { return s.otherShapes > mostChanges }

package tabular

import (
	"bytes"
	"slices"
)

// This file finds where the table starts. The lines with numbers are cut into blocks of one shape, each with the header above it, if any.
// The table starts at the last block that has nothing but settings above it.

// settingsPerRow bounds the rows that may be settings, against those of the table below them.
const settingsPerRow = 10

// block is neighbouring rows of one shape. Its places are indices of the sample's lines.
type block struct {
	first, end    int
	header        int // or -1; it is first if the header has numbers
	rows          int // without the header
	cells, width  int // with and without the empty cells at the right
	numbers       int
	isLabelled    bool // each row starts with a word
	isAssignments bool // each row is an assignment
	isTitled      bool // it has a header, which does not merely go on from the lines above
	isApart       bool // something stands between it and the block before
	hasLetters    bool
	firstName     []byte
}

// top is the block's first line, with its header.
func (b block) top() int {
	if b.header >= 0 {
		return b.header
	}
	return b.first
}

func (b block) isLike(other block) bool {
	return b.cells == other.cells && b.isLabelled == other.isLabelled
}

func (s *sample) blocks() (blocks []block) {
	for i := 0; i < len(s.lines); i++ {
		if !s.lines[i].isRow() {
			continue
		}
		b := block{first: i, end: i + 1, cells: len(s.lines[i].cells), width: s.lines[i].used, isLabelled: s.lines[i].isLabelled}
		for ; b.end < len(s.lines) && s.continues(b, b.end); b.end++ {
			b.width, b.isLabelled = max(b.width, s.lines[b.end].used), b.isLabelled && s.lines[b.end].isLabelled
		}
		b.isApart = s.lines[i].apart || i > 0 && !s.lines[i-1].isRow()
		s.describe(&b)
		blocks, i = append(blocks, b), b.end-1
	}
	return blocks
}

// continues reports whether the line below a block belongs to it.
func (s *sample) continues(b block, i int) bool {
	l, previous := s.lines[i], s.lines[i-1]
	hasHeader := b.first > 0 && s.lines[b.first-1].isNames() && s.lines[b.first-1].used >= l.used
	if !l.isRow() || len(l.cells) != b.cells || !hasHeader && previous.isAssignment && !l.isLabelled {
		return false
	}
	isAlone := i-b.first == 1 && s.isSetOff(b.first) // and so may be a header
	if l.apart {
		isHeading := i+1 < len(s.lines) && !s.lines[i+1].apart && s.lines[i+1].isRow() && (s.lines[i+1].isLabelled != l.isLabelled || countsUp(l))
		return !isHeading && (l.isLabelled == previous.isLabelled || isAlone)
	}
	// With no header to say otherwise, labelled rows are settings if the rows below are wider, or have no label.
	return hasHeader || !b.isLabelled || l.used <= b.width && (l.isLabelled || i-b.first == 1)
}

// isSetOff reports whether a line starts afresh, and is not one more of the lines above.
func (s *sample) isSetOff(i int) bool {
	return i == 0 || s.lines[i].apart || s.lines[i-1].isRule || s.lines[i-1].isTag || s.lines[i-1].used != s.lines[i].used
}

// describe finds the block's header, and sums up the rows below it.
func (s *sample) describe(b *block) {
	b.header = s.findHeader(*b, s.lines[b.first:b.end])
	rows := s.lines[max(b.first, b.header+1):b.end]
	b.rows, b.isLabelled, b.isAssignments = len(rows), true, true
	for _, l := range rows {
		b.numbers, b.isLabelled, b.hasLetters = b.numbers+l.numbers, b.isLabelled && l.isLabelled, b.hasLetters || l.hasLetters()
		b.isAssignments = b.isAssignments && l.isAssignment
	}
	if b.header >= 0 {
		b.isTitled, b.firstName = s.isSetOff(b.header), s.lines[b.header].cells[0]
	}
}

// tableAmong chooses the block at which the table starts.
func tableAmong(blocks []block) block {
	for i := len(blocks) - 1; i > 0; i-- {
		b := blocks[i]
		// Between rows of one shape, a line of words is a faulty row unless something sets it off.
		goesOn := b.isLike(blocks[i-1]) && !b.isTitled && !blocks[i-1].isAssignments
		if !goesOn && !slices.ContainsFunc(blocks[:i], func(above block) bool { return !above.isSettingsOf(b) }) {
			return b
		}
	}
	return blocks[0]
}

// isSettingsOf reports whether a block can be left out above a table. Whatever may be the table's own rows, or another table, cannot.
func (b block) isSettingsOf(table block) bool {
	hasHeader := table.header >= 0
	isTitle := b.rows == 1 && !b.isTitled && b.hasLetters && b.cells != table.cells
	switch {
	case b.isAssignments && !b.isTitled && !table.isAssignments, isTitle:
		return true
	case hasHeader && b.header == table.header: // a faulty first row, which is read all the same
		return true
	case !hasHeader && (table.isLabelled || table.rows == 1), b.rows > settingsPerRow*table.rows && (b.isTitled || !b.isLabelled || b.numbers > b.rows || b.isLike(table)):
		return false
	case b.isTitled && (b.isLike(table) || hasHeader && bytes.Equal(b.firstName, table.firstName)):
		return false
	case b.isLabelled: // names and their values, of which the first may look like a header
		return !b.isTitled || b.rows == 1 || b.numbers == b.rows && table.rows > 1
	case b.width == 1 && table.width > 1 && (!b.isTitled || b.rows == 1): // values with no names
		return true
	}
	isBrief := b.rows == 1 && table.rows > 1 || !b.isTitled && settingsPerRow*b.rows <= table.rows
	return isBrief && (hasHeader || table.isApart && !b.isTitled) && (b.cells != table.cells || b.rows == 1 && hasHeader)
}

package tabular

import (
	"bytes"
	"slices"
)

// This file finds the table among the other things in a file. Rows with numbers are cut into blocks of one shape. The table starts
// at the last block that a header or a break introduces, and that has only settings above it.

// settingsPerRow bounds a block of settings, against the rows of its table. A longer one is itself the table.
const settingsPerRow = 10

// block is neighbouring rows that hold numbers and have one shape.
type block struct {
	first, rows  int // among the sample's rows
	top          int // first, or a row above it whose numbers are all missing
	line         int
	cells, width int // with and without the empty cells at the right
	label        label
	numbers      int
	header       int // the row that names its numbers, or -1
	// isIntroduced is set if a header or a break starts it, and isHeadless if what is just above it is no header.
	isIntroduced, isHeadless bool
}

func (b block) end() int { return b.first + b.rows }

func (b block) isLike(other block) bool { return b.cells == other.cells && b.label == other.label }

func (s *sample) blocks() (blocks []block) {
	for i, row := range s.rows {
		if !row.hasNumber() {
			continue
		}
		next := block{first: i, line: row.line, cells: len(row.cells), label: row.label()}
		if last := len(blocks) - 1; last < 0 || blocks[last].end() < i || row.apart || !blocks[last].isLike(next) {
			blocks = append(blocks, next)
		}
		b := &blocks[len(blocks)-1]
		b.rows, b.width, b.numbers = b.rows+1, max(b.width, row.used), b.numbers+row.numbers()
	}
	for i := range blocks {
		s.introduce(&blocks[i], blocks[:i])
	}
	return blocks
}

// introduce looks at what stands above a block.
func (s *sample) introduce(b *block, earlier []block) {
	isText := slices.Repeat([]bool{true}, b.width) // or empty
	for _, row := range s.rows[b.first:b.end()] {
		for i, kind := range row.kinds[:b.width] {
			isText[i] = isText[i] && !kind.isNumber()
		}
	}
	above := b.first - 1
	for above >= 0 && s.rows[above].fits(b.cells) && !s.rows[above].hasNumber() && !namesNumbers(s.rows[above], isText) && !s.rows[above+1].apart && s.rows[above].used > 1 {
		above-- // a row whose numbers are all missing
	}
	if b.header = -1; above < 0 {
		return
	}
	row := s.rows[above]
	fits := len(row.cells) >= b.width && row.used <= b.cells
	if fits && !row.hasNumber() && namesNumbers(row, isText) && (row.used > 1 || b.width == 1) && !isAssignment(row) {
		b.header = above
		// Between rows of one shape, it is a faulty row unless something sets it off.
		b.isIntroduced = len(earlier) == 0 || !earlier[len(earlier)-1].isLike(*b) || row.apart || !s.rows[above-1].fits(b.cells)
		return
	}
	b.top = above + 1
	settings := 0
	for _, each := range earlier {
		settings += each.rows
	}
	// A header may have numbers in it, and an empty line below it.
	mayBeHeader := fits && !isAssignment(row) && (!row.hasNumber() || row.hasText() && earlier[len(earlier)-1].rows == 1)
	isApart := s.rows[b.top].apart
	b.isIntroduced = b.rows > 1 && b.label != wordLabel && !mayBeHeader && (isApart || !fits && (!row.hasNumber() || settings > 1) || isAssignment(row))
	b.isHeadless = b.isIntroduced && b.top > 1 && (settings > 0 || b.top > 2) && (row.used < b.width-1 || row.used == 1 || row.hasNumber() || isAssignment(row))
}

// areSettings reports whether a block can be left out above the table that a later one starts.
func (s *sample) areSettings(b, table block) bool {
	isTitled := b.header >= 0 && !bytes.ContainsAny(s.rows[b.header].text, digitSet) && (b.header == 0 || s.rows[b.header].apart || !s.rows[b.header-1].fits(b.cells))
	switch {
	case b.label != wordLabel && table.header < 0:
		return b.cells != table.cells && b.rows == 1 && !isTitled && b.end() < table.first
	case b.numbers == 1 && table.width > 1 && !b.isLike(table):
		return true
	case isTitled && (b.isLike(table) || table.header < 0 && b.cells == table.cells && (table.label == digitLabel || b.width > 2)):
		return false
	case b.label != wordLabel || b.numbers > b.rows:
		return b.rows == 1 && (table.rows > 1 || !isTitled) || !isTitled && (b.label == wordLabel || b.width != table.width)
	}
	return !isTitled || b.rows == 1 || table.rows > 1 && b.rows <= settingsPerRow*table.rows
}

// narrowToTable leaves in the sample only the table and its heading. With startGiven, nothing at the top is left out.
func (s *sample) narrowToTable(startGiven bool) {
	blocks := s.blocks()
	if len(blocks) == 0 {
		return
	}
	chosen := 0
	for i, b := range blocks {
		isTable := func(earlier block) bool { return !s.areSettings(earlier, b) }
		if next := i + 1; next < len(blocks) && blocks[next].top == b.end() && blocks[next].cells == b.cells {
			// A header with numbers in it is a block of its own, and so are the rows before an empty line.
			isHeader := b.rows == 1 && b.label == wordLabel && s.rows[b.first].apart && blocks[next].label != wordLabel
			b.isIntroduced, b.rows = b.isIntroduced || isHeader, b.rows+blocks[next].rows
		}
		if !startGiven && b.isIntroduced && !slices.ContainsFunc(blocks[:i], isTable) {
			chosen = i
		}
	}
	s.table = blocks[chosen]
	s.table.isHeadless = s.table.isHeadless && !startGiven
	start := 0
	if s.table.isHeadless {
		start = s.table.top
	} else if chosen > 0 {
		start = blocks[chosen-1].end()
	}
	s.above, s.rows = append(s.above, s.rows[:start]...), s.rows[start:s.endOfTable(blocks[chosen:])]
}

// endOfTable leaves out a footer, and a second table.
func (s *sample) endOfTable(blocks []block) int {
	for i, b := range blocks[1:] {
		if b.isIntroduced && b.header >= 0 {
			return blocks[i].end()
		}
	}
	largest := slices.MaxFunc(blocks, func(a, b block) int { return a.numbers - b.numbers })
	end := largest.end()
	for _, b := range blocks {
		if b.cells == largest.cells && (b.label == largest.label || b.label != wordLabel) {
			end = b.end()
		}
	}
	for end < len(s.rows) && !s.rows[end].apart && (largest.label == wordLabel || s.rows[end].label() != wordLabel || s.rows[end].hasNumber()) {
		end++
	}
	return end
}

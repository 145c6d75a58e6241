package tabular

import (
	"bytes"
	"slices"
)

// table is the table in a sample: where it starts, and the lines of it that the sample has.
type table struct {
	*sample
	block
	top  int     // the header, or else the first row
	body []*line // from the first row with numbers, down to what is plainly something else
}

// findTable gives a table with no body for a sample with no lines. With startGiven, nothing at the top is left out.
func (s *sample) findTable(startGiven bool) table {
	blocks := s.blocks()
	if len(blocks) == 0 {
		return s.textTable(startGiven)
	}
	t := table{sample: s, block: tableAmong(blocks)}
	if startGiven {
		t.block = blocks[max(0, slices.IndexFunc(blocks, func(b block) bool { return b.top() == 0 && b.header >= 0 }))]
	}
	t.body = s.lines[t.first:t.bodyEnd()]
	t.widenTo(t.body)
	if t.header != t.first {
		t.header = s.findHeader(t.block, t.body)
	}
	t.top = t.block.top()
	if t.header < 0 { // rows whose numbers are all missing
		for t.top > 0 && s.lines[t.top-1].fits(t.width) && s.isBareRow(t.top-1, t.body) {
			t.top--
		}
	}
	if startGiven && t.top > 0 {
		t.top, t.header = 0, -1
		if s.lines[0].numbers == 0 && s.lines[0].hasText() {
			t.header = 0
		}
	}
	return t
}

// widenTo takes in the columns that the lines of the table's shape use.
func (t *table) widenTo(lines []*line) {
	for _, l := range lines {
		if len(l.cells) == t.cells {
			t.width = max(t.width, l.used)
		}
	}
}

// isBareRow knows a line of missing values, with text only where the rows have text.
func (s *sample) isBareRow(i int, rows []*line) bool {
	l := s.lines[i]
	return l.numbers == 0 && (!l.hasText() || l.used > 1 && !l.isTag && !l.isRule && !l.isAssignment && !namesNumbers(l, typeColumns(rows, l.used)))
}

// bodyEnd stops at a tag, or at an empty line with no row of the table's shape below it. Totals have no say in the columns' types.
func (t table) bodyEnd() int {
	end := t.end
	for last := t.lines[end-1]; end < len(t.lines); end++ {
		l := t.lines[end]
		if l.isTag || l.apart && (!l.isRow() || len(l.cells) != t.cells || l.isLabelled != last.isLabelled) {
			break
		}
	}
	for end > t.first+1 && isSummaryLabel(t.lines[end-1].label()) && !isSummaryLabel(t.lines[t.first].label()) {
		end--
	}
	return end
}

// textTable is a table with no numbers. It has the commonest width, and its header is the first line of that width.
func (s *sample) textTable(startGiven bool) table {
	t := table{sample: s, block: block{cells: 1, header: -1, isLabelled: true}}
	counts := map[int]int{}
	for _, l := range s.lines {
		counts[len(l.cells)]++
		if len(l.cells) > 1 && (t.cells == 1 || counts[len(l.cells)] > counts[t.cells]) {
			t.cells = len(l.cells)
		}
	}
	t.width = 1
	t.widenTo(s.lines)
	if !startGiven {
		t.top = max(0, slices.IndexFunc(s.lines, func(l *line) bool {
			return l.fits(t.width) && !l.isRule && (l.used > 1 || t.width == 1 && !bytes.HasPrefix(l.text, []byte("sep=")))
		}))
	}
	t.first, t.end, t.body = t.top, len(s.lines), s.lines[t.top:]
	if len(t.body) > 0 && t.body[0].hasText() {
		t.header = t.top
	}
	return t
}

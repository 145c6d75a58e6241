package tabular

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/internal/files/data"
)

func findSeparator(split func(separator) *sample, head []byte, options Options) (*sample, error) {
	if options.Separator != "" {
		sep, err := parseSeparator(options.Separator)
		return split(sep), err
	}
	s := chooseSeparator(split, head)
	if s.separator != ',' {
		return s, nil
	}
	// Lines such as 1,5 may be one column with decimal commas, or with commas between thousands.
	start := s.tableStart()
	format := numberFormat{missingMarks: options.MissingMarks, separator: ','}
	titled, allGrouped, padded, priced := start > 0 && len(s.rows[start-1].cells) == 1, true, false, false
	var example sampleRow
	for _, row := range s.rows[start:] {
		format.decimal = 0
		whole := trimSpace(row.text)
		money, isMoney := unitOf(view(whole))
		if isMoney = isMoney && money.before != ""; isMoney {
			whole = []byte(money.takenFrom(view(whole)))
		}
		kind := format.read(whole).kind
		if kind == textCell || len(row.cells) > 2 {
			return s, nil
		}
		if len(row.cells) == 2 {
			allGrouped = allGrouped && kind == ambiguousCell
			padded = padded || len(row.cells[1]) > 1 && row.cells[1][0] == '0'
			priced = priced || isMoney
			if example.line == 0 {
				example = row
			}
		}
	}
	switch {
	case example.line == 0:
	case options.Decimal == "," || options.Decimal == "." && allGrouped || priced && titled:
		return split(noSeparator), nil
	case options.Decimal == "" && (titled || priced || allGrouped || padded || s.agreeing < len(s.rows)-start):
		hint := `give sep="," for two columns, or decimal="," for a decimal comma`
		if allGrouped {
			hint += `, or decimal="." for a comma between thousands`
		}
		return nil, fmt.Errorf("line %d, column 1: %s is ambiguous; %s", example.line, data.Quote(string(example.text)), hint)
	}
	return s, nil
}

// chooseSeparator splits the sample in each usual way, and keeps the one that gives the most regular table.
func chooseSeparator(split func(separator) *sample, head []byte) *sample {
	var marked []*sample
	for _, mark := range []byte("\t;,|") {
		if bytes.IndexByte(head, mark) >= 0 {
			marked = append(marked, split(separator(mark)))
		}
	}
	spaced, single := split(blanks), split(noSeparator)
	chosen := mostRegular(marked, spaced, single)
	// Settings may be written in another way than the table below them.
	for _, s := range append(marked, spaced, single) {
		if line, isBelow := s.belowSettings(chosen); isBelow && (s == single || s.splits()) {
			return s.after(line)
		}
		if chosen == single && s != single && s.table.isHeadless && s.table.line == single.table.line && s.above[len(s.above)-1].hasNumber() {
			return single.after(s.above[len(s.above)-1].line)
		}
	}
	return chosen
}

// after leaves out the rows down to a line that is above the table.
func (s *sample) after(line int) *sample {
	start := slices.IndexFunc(s.rows, func(row sampleRow) bool { return row.line > line })
	s.above, s.rows = append(s.above, s.rows[:start]...), s.rows[start:]
	return s
}

// belowSettings reports whether the other sample's table is only settings above this one's, and gives their last line.
func (s *sample) belowSettings(other *sample) (line int, isBelow bool) {
	settings := slices.DeleteFunc(slices.Clone(other.rows), func(row sampleRow) bool { return !row.hasNumber() || !other.fits(row) })
	if len(settings) == 0 || other.table.label != wordLabel || s.table.label == wordLabel || s.table.rows < 2 {
		return 0, false
	}
	line = settings[len(settings)-1].line
	return line, s.table.line > line && len(settings) <= settingsPerRow*s.table.rows && (s.table.isIntroduced || len(settings) > 2)
}

// mostRegular prefers the separators that are marks to spaces.
func mostRegular(marked []*sample, spaced, single *sample) *sample {
	var best *sample
	for _, s := range marked {
		if s.splits() && (best == nil || s.beats(best)) {
			best = s
		}
	}
	unsplit := 0
	for _, row := range spaced.rows {
		if len(row.cells) == 1 {
			unsplit++
		}
	}
	// Spaces also stand inside names and dates, so they need more in their favour than the others.
	switch {
	case best != nil && best.numeric > 0:
		noWorse := spaced.agreeing >= best.agreeing && spaced.numeric >= best.numeric
		if spaced.splits() && noWorse && (spaced.agreeing > best.agreeing || spaced.numeric > best.numeric) {
			return spaced
		}
		return best
	case single.numeric > 0 && single.units[0] != (unit{}) && !single.rows[0].hasNumber() && !spaced.fits(spaced.rows[0]):
		return single // one name, above cells such as 5 kg
	case spaced.splits() && spaced.numeric > 0 && (spaced.agreeing > unsplit || spaced.agreeing == unsplit && spaced.numeric == 1) &&
		(best == nil || spaced.agreeing >= best.agreeing):
		return spaced
	case best != nil && single.numeric == 0:
		return best
	case spaced.splits() && spaced.agreeing == len(spaced.rows) && single.numeric == 0:
		return spaced
	}
	return single
}

func (s *sample) beats(other *sample) bool {
	if (s.numeric > 0) != (other.numeric > 0) {
		return s.numeric > 0
	}
	return s.agreeing > other.agreeing
}

// splits reports whether the separator does any work in the table.
func (s *sample) splits() bool {
	return slices.ContainsFunc(s.rows, func(row sampleRow) bool {
		return s.fits(row) && len(row.cells) > 1 && (row.hasNumber() || s.numeric == 0)
	})
}

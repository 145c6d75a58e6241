package tabular

import "slices"

// columnType is what the sample shows of a column. One that is neither text nor numbers is settled by its first filled cell.
type columnType struct {
	isText, hasNumbers bool
	hasFractions       bool
	unit               unit
}

func (c columnType) isNumeric() bool { return c.hasNumbers }

// typeColumns judges each column by the rows that have at most that width.
func typeColumns(rows []*line, width int) []columnType {
	columns := make([]columnType, width)
	for i := range columns {
		columns[i] = typeColumn(rows, i, width)
	}
	return columns
}

// typeColumn takes a column for numbers if it has at least as many as it has words, and they have one unit or none.
func typeColumn(rows []*line, column, width int) (c columnType) {
	var words, plain, measures int
	var hasCodes, hasIDs, hasOtherUnit bool
	different := map[string]bool{}
	for _, l := range rows {
		if column >= len(l.kinds) || l.used > width {
			continue
		}
		switch cell, kind := view(l.cells[column]), l.kinds[column]; {
		case kind == textCell:
			words, different[cell], hasCodes = words+1, true, hasCodes || isCode(cell)
		case kind == measureCell:
			u, _ := unitOf(cell)
			measures, c.unit, hasOtherUnit = measures+1, u, hasOtherUnit || measures > 0 && u != c.unit
		case kind.isNumber():
			plain, hasIDs, c.hasFractions = plain+1, hasIDs || kind == idCell, c.hasFractions || kind == realCell
		}
	}
	// Accounts often show their currency in the first row alone.
	if hasOtherUnit || measures <= plain && !c.unit.isCurrency() {
		words, measures, c.unit = words+measures, 0, unit{}
	}
	// Ticket numbers are text, though most are digits. Marks for a missing value, and slips, are fewer or all alike.
	hasManyWords := len(different) >= 3 && 10*len(different) > plain+measures
	if words > plain+measures || hasManyWords || hasCodes || hasIDs && !c.hasFractions {
		return columnType{isText: true}
	}
	c.hasNumbers = plain+measures > 0
	return c
}

// findDecimal lets the cells that only one decimal mark explains vote. It gives 0 if none does.
func findDecimal(rows []*line, columns []columnType, format numberFormat) byte {
	points, commas, trusted, ambiguous := 0, 0, false, false
	for _, l := range rows {
		for i, cell := range l.cells[:min(len(l.cells), len(columns))] {
			if columns[i].isText || !l.kinds[i].isNumber() || l.kinds[i] == wholeCell && !slices.Contains(cell, '.') && !slices.Contains(cell, ',') {
				continue
			}
			if l.kinds[i] == measureCell {
				cell = []byte(columns[i].unit.takenFrom(view(cell)))
			}
			switch withPoint, withComma := format.readsWith(cell, '.'), format.readsWith(cell, ','); {
			case withPoint && !withComma:
				points++
			case withComma && !withPoint:
				commas++
			case withPoint && slices.Contains(cell, '.') && format.trustsPoint(cell):
				trusted = true
			case withPoint:
				ambiguous = ambiguous || slices.Contains(cell, ',') || slices.Contains(cell, '.')
			}
		}
	}
	switch {
	case commas > points:
		return ','
	case points > 0 || trusted && (format.separator == ',' || !ambiguous):
		return '.'
	}
	return 0
}

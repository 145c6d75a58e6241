package value

import (
	"strconv"
	"testing"

	"github.com/clrepl/clrepl/eval/internal/fault"
)

func TestAColumnIsFoundWithoutASearch(t *testing.T) {
	table := &Table{}
	for i := range 100 {
		table.Add(strconv.Itoa(i), Number(float64(i)))
	}
	table.Column(fault.Site{}, "0")
	clear(table.Names) // a search would now find nothing
	if got := table.Column(fault.Site{}, "99"); got != Number(99) {
		t.Errorf("got %v", got)
	}
}

func TestOnlyTheFirstReferenceToATableReachesItsColumns(t *testing.T) {
	column, table := NewList(nil), &Table{}
	table.Add("a", OfList(column))
	for range 5 {
		OfTable(table).Keep()
	}
	if column.refs != 1 {
		t.Errorf("the column was kept %d times", column.refs)
	}
}

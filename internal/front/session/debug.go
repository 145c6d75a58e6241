package session

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/clrepl/clrepl/internal/plaintext"
)

// InDebug reports whether entries run among the variables of a call that has failed.
func (s *Session) InDebug() bool { return s.in != nil && s.in.Workspace().PostMortem.Visited != nil }

// debug takes the number of a call, counted outward from the one that failed.
func (s *Session) debug(_ context.Context, number string) error {
	w := s.in.Workspace()
	calls := w.PostMortem.Calls
	if len(calls) == 0 {
		return errors.New("no function has just failed: its variables are kept only until other code runs; :vars lists the global ones")
	}
	chosen := 0
	if number != "" {
		var err error
		chosen, err = strconv.Atoi(number)
		if err != nil || chosen < 0 || chosen >= len(calls) {
			return fmt.Errorf(":debug takes the number of a call, from 0 to %d; found %.40q", len(calls)-1, number)
		}
	}
	var rows [][]string
	for i, call := range calls {
		mark := " "
		if i == chosen {
			mark = ">"
		}
		rows = append(rows, []string{mark + " " + strconv.Itoa(i), "in " + call.Name, "at " + plaintext.Line(call.At.String())})
	}
	fmt.Fprint(s.out, aligned(rows), "\n")
	s.showVariables(w.Visit(chosen))
	advice := "Code now sees these. :quit leaves."
	if len(calls) > 1 {
		advice = "Code now sees these. :debug N goes to another call, and :quit leaves."
	}
	fmt.Fprintln(s.out, s.Colours.faint(advice))
	return nil
}

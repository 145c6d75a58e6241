package session

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/lang"
)

// edit opens the definition of a function, or else the last input, and runs what is saved.
func (s *Session) edit(ctx context.Context, name string) error {
	if s.Edit == nil {
		return errors.New(":edit needs a terminal; in a notebook, edit the cell")
	}
	text := s.lastInput
	if name != "" {
		var err error
		text, err = s.definitionOf(name)
		if err != nil {
			return err
		}
	}
	edited, err := s.Edit(strings.TrimRight(text, "\n") + "\n")
	if err != nil || strings.TrimSpace(edited) == "" {
		return err
	}
	return s.Execute(ctx, strings.TrimRight(edited, "\r\n"))
}

// definitionOf gives an empty function for a name that is new.
func (s *Session) definitionOf(name string) (string, error) {
	empty := "fn " + name + "() {\n}"
	if statements, err := lang.Parse(&lang.Source{Text: empty}); err != nil || statements[0].Node.Text != name {
		return "", fmt.Errorf(":edit takes the name of a function, found %.40q", name)
	}
	definition, err := s.in.Workspace().Definition(name)
	if definition == "" {
		return empty, err
	}
	return definition, err
}

package session

import (
	"context"
	_ "embed" // for the lesson
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/eval"
)

// In the lesson "# " starts a step with its title, inputs have their prompts, and the rest is prose.
// A step sets the variables that it uses, so that it runs whatever the learner did before.
//
//go:embed tour.txt
var lesson string

// tour is a lesson under way. It has an interpreter of its own, so that it overwrites nothing.
type tour struct {
	steps []string
	next  int
	own   *eval.Interpreter // the user's, set aside
}

func tourSteps() []string {
	return strings.Split("\n"+strings.ReplaceAll(lesson, "\r", ""), "\n# ")[1:]
}

func (s *Session) startTour(ctx context.Context, argument string) error {
	if s.Wrap == nil {
		return errors.New("the tour goes on at each Enter, so it needs the prompt; run clrepl in a terminal")
	}
	steps, first := tourSteps(), 1
	if argument != "" {
		var err error
		first, err = strconv.Atoi(argument)
		if err != nil || first < 1 || first > len(steps) {
			return fmt.Errorf("the tour has steps 1 to %d, found %.40q; :quit leaves it", len(steps), argument)
		}
	}
	if s.tour == nil {
		options := s.options
		options.Seed, options.DType = nil, s.dev.DefaultFloat().String()
		in, err := newInterpreter(options)
		if err != nil {
			return err
		}
		s.tour, s.in = &tour{steps: steps, own: s.in}, in
	}
	s.tour.next = first - 1
	return s.nextStep(ctx)
}

func (s *Session) endTour() {
	s.in.Close()
	s.in, s.tour = s.tour.own, nil
	fmt.Fprintln(s.out, s.Colours.faint("The tour is over, and your own variables are back."))
}

// nextStep shows the prose of a step, and runs its inputs as if they had been typed.
func (s *Session) nextStep(ctx context.Context) error {
	t := s.tour
	if t.next == len(t.steps) {
		s.endTour()
		return nil
	}
	title, body, _ := strings.Cut(t.steps[t.next], "\n")
	t.next++
	fmt.Fprintf(s.out, "\n%s\n", s.Colours.heading(fmt.Sprintf("%d/%d  %s", t.next, len(t.steps), title)))
	input := ""
	for line := range strings.SplitSeq(strings.TrimSpace(body), "\n") {
		if !strings.HasPrefix(line, FirstPrompt) && !strings.HasPrefix(line, MorePrompt) {
			fmt.Fprintln(s.out, s.Wrap(line))
			continue
		}
		prompt, code := line[:len(FirstPrompt)], line[len(FirstPrompt):]
		fmt.Fprintln(s.out, s.Colours.Prompt(prompt)+s.Colours.Code(code))
		input += code + "\n"
		if NeedsMore(input, "") {
			continue
		}
		if err := s.Execute(ctx, input); err != nil {
			return err
		}
		input = ""
	}
	fmt.Fprintln(s.out, s.Colours.faint("Enter goes on; :quit leaves the tour."))
	return nil
}

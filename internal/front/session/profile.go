package session

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/clrepl/clrepl/eval/workspace"
	"github.com/clrepl/clrepl/internal/plaintext"
	"github.com/clrepl/clrepl/lang"
)

const (
	// mostProfiled lines are listed, and the rest are added up.
	mostProfiled = 20
	// mostCode columns of a line tell it from the others.
	mostCode = 48
)

// profile takes code, or the name of a script.
func (s *Session) profile(ctx context.Context, code string) error {
	w := s.atOrigin()
	p, err := w.Profile(func() error {
		if path := plainArgument(code); strings.HasSuffix(path, ".clv") {
			return s.runFile(ctx, path)
		}
		return w.Enter(ctx, code)
	})
	fmt.Fprint(s.out, ProfileText(p))
	return err
}

// ProfileText lays out a profile. It is empty if no line has run.
func ProfileText(p workspace.Profile) string {
	if len(p.Lines) == 0 {
		return ""
	}
	totals := aligned([][]string{
		{"time", fmt.Sprintf("%s, of which %s in the compiler", durationText(p.Time), durationText(p.CompileTime))},
		{"launches", fmt.Sprint(p.Launches)},
		{"transfers", fmt.Sprintf("%s to the device, %s from it", byteCount(p.BytesUp), byteCount(p.BytesDown))},
		{"peak memory", byteCount(p.PeakBytes) + " of arrays"},
	})
	return linesByTime(p) + "\n" + totals + loopsText(p.Loops)
}

func linesByTime(p workspace.Profile) string {
	var whole, listed time.Duration
	for _, line := range p.Lines {
		whole += line.Time
	}
	share := func(part time.Duration) string {
		return fmt.Sprintf("%.0f%%", 100*part.Seconds()/max(whole, 1).Seconds())
	}
	rows := [][]string{{"line", "time", "share", "launches", "transfers", "code"}}
	for _, line := range p.Lines[:min(len(p.Lines), mostProfiled)] {
		listed += line.Time
		rows = append(rows, []string{
			fileAndLine(line.At), durationText(line.Time), share(line.Time), fmt.Sprint(line.Launches), byteCount(line.Bytes),
			plaintext.Shortened(plaintext.Line(strings.ReplaceAll(line.Text, "\t", " ")), mostCode),
		})
	}
	if more := len(p.Lines) - mostProfiled; more > 0 {
		rows = append(rows, []string{fmt.Sprint(more, " more"), durationText(whole - listed), share(whole - listed), "", "", ""})
	}
	return aligned(rows)
}

func fileAndLine(at lang.Position) string {
	return fmt.Sprintf("%s:%d", plaintext.Line(at.Source.Name), at.Line())
}

// loopsText gives the loops that would gain nothing one line for each reason, since a script may have many.
func loopsText(loops []workspace.LoopReport) string {
	if len(loops) == 0 {
		return ""
	}
	var text strings.Builder
	var reasons []string
	unrepaid := map[string][]string{}
	text.WriteString("\nLoops that did not wholly compile:\n")
	for _, loop := range loops {
		for _, cause := range loop.Causes {
			why := plaintext.Line(cause.Why)
			switch loop.Kind {
			case workspace.Refused:
				fmt.Fprintf(&text, "  %s runs step by step, because at %s, %s.\n", fileAndLine(loop.At), cause.At, why)
			case workspace.Partly:
				fmt.Fprintf(&text, "  %s calls the interpreter at %s, where %s.\n", fileAndLine(loop.At), cause.At, why)
			case workspace.Unrepaid:
				if !slices.Contains(reasons, why) {
					reasons = append(reasons, why)
				}
				unrepaid[why] = append(unrepaid[why], fileAndLine(loop.At))
			}
		}
	}
	for _, why := range reasons {
		fmt.Fprintf(&text, "  %s: %s.\n", strings.Join(slices.Compact(unrepaid[why]), ", "), why)
	}
	return text.String()
}

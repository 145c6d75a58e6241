package pictures

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/eval/notebook"
	"github.com/clrepl/clrepl/internal/formats"
	"github.com/clrepl/clrepl/internal/plot"
	"golang.org/x/term"
)

// Draw draws a picture on standard output.
func Draw(ctx *builtin.Context, at fault.Site, picture value.Value) {
	c := reopen(ctx, at, picture.Picture())
	_, rich := ctx.Stdout.(notebook.Writer)
	var data bytes.Buffer
	switch isAnimation := picture.Picture().Name == animateName; {
	case rich && isAnimation:
		writeAnimatedPNG(c, &data)
		ctx.Display(at, notebook.Output{Text: "(an animation)", PNG: data.Bytes()})
	case rich:
		sheet := sheet(c, picture, (*plot.Sheet).Resolution)
		file, err := plot.FileFor(".png")
		c.Check(cmp.Or(err, file.Draw(&data, sheet)))
		width, _ := sheet.Size()
		ctx.Display(at, notebook.Output{Text: "(a picture)", PNG: data.Bytes(), Width: int(width)})
	case isAnimation:
		play(c)
	default:
		ctx.Print(at, asCharacters(c, picture))
	}
}

func asCharacters(c *builtin.Call, picture value.Value) string {
	terminal := terminalOf(c.Ctx.Stdout)
	return terminal.Draw(sheet(c, picture, func(s *plot.Sheet) plot.Resolution {
		panel, _ := terminal.Panel(s)
		return panel.Resolution()
	}))
}

// terminalOf describes the window behind w. Anything else gets plain text of the classic size.
func terminalOf(w io.Writer) plot.Terminal {
	t := plot.Terminal{Width: 80, Height: 24}
	if fd, ok := builtin.TerminalFile(w); ok {
		t.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		if width, height, err := term.GetSize(fd); err == nil && width > 0 {
			t.Width, t.Height = width, height
		}
	}
	return t
}

// SavePicture replaces the file wholly or not at all.
func SavePicture(c *builtin.Call, path string, picture value.Value) {
	write := func(w io.Writer) error {
		writeFilm(c, w, picture)
		return nil
	}
	if !strings.EqualFold(filepath.Ext(path), ".gif") {
		file, err := plot.FileFor(path)
		if picture.Picture().Name == animateName {
			err = errors.New("the name of an animation must end in .gif")
		}
		if err != nil {
			c.Fail("%s: %w", path, err)
		}
		sheet := sheet(c, picture, (*plot.Sheet).Resolution)
		write = func(w io.Writer) error { return file.Draw(w, sheet) }
	}
	if !c.Ctx.WritesNoFiles {
		c.CheckFile(path)(formats.Write(c.Ctx.Program.RunContext(), path, write))
	}
}

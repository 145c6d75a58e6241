package pictures

import (
	"io"
	"os"
	"strings"
	"time"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/plot"
	"github.com/clrepl/clrepl/kernels/ir"
)

func animate(c *builtin.Call) value.Value {
	c.Function("frame")
	c.Want("n", "1 or more", c.Whole("n") >= 1)
	c.Want("fps", "from 0.1 to 50", c.Real("fps") >= 0.1 && c.Real("fps") <= 50) // browsers slow down a GIF that is faster
	return picture(c)
}

// frames calls the function of an animation for each picture, and keeps nothing of it but the state.
func frames(c *builtin.Call, visit func(i int, picture value.Value)) {
	dev, frame := c.Ctx.Device, c.Function("frame")
	var state value.Value
	value.Store(&state, c.Arg("state"))
	defer value.Store(&state, value.Value{})
	for i, checkpoint := 0, dev.Checkpoint(); i < c.Whole("n"); i++ {
		var picture value.Value
		if c.Has("state") {
			results := c.CallBack(frame, builtin.Number(i), state)
			if results.Kind != value.TupleKind || len(results.Tuple()) != 2 {
				c.Fail("with state=, %s must return a picture and the next state, as in return plot(u), step(u); a table holds several values", frame.Name)
			}
			picture = results.Tuple()[0]
			value.Store(&state, results.Tuple()[1])
		} else {
			picture = c.CallBack(frame, builtin.Number(i))
		}
		if picture.Kind != value.PictureKind || picture.Picture().Name == animateName {
			c.Fail("%s must return a still picture, as in return plot(y), and gives %s", frame.Name, picture.Describe())
		}
		visit(i, picture)
		dev.ReleaseSince(checkpoint)
		var pending []*graph.Array
		state.EachArray(func(a *graph.Array) { pending = append(pending, a) })
		c.Check(dev.EndIteration(pending))
	}
}

// writeFilm writes a GIF. A still picture is one frame.
func writeFilm(c *builtin.Call, w io.Writer, picture value.Value) {
	film := plot.Film{To: w, FPS: 1}
	add := func(_ int, still value.Value) { c.Check(film.Add(sheet(c, still, (*plot.Sheet).Resolution))) }
	if picture.Picture().Name == animateName {
		animation := reopen(c.Ctx, c.At.Site, picture.Picture())
		film.FPS = animation.Real("fps")
		frames(animation, add)
	} else {
		add(0, picture)
	}
	c.Check(film.End())
}

// writeAnimatedPNG is for a notebook, whose exports keep a PNG and not a GIF.
func writeAnimatedPNG(c *builtin.Call, w io.Writer) {
	film := plot.AnimatedPNG{To: w, FPS: c.Real("fps"), Frames: c.Whole("n")}
	frames(c, func(_ int, still value.Value) { c.Check(film.Add(sheet(c, still, (*plot.Sheet).Resolution))) })
	c.Check(film.End())
}

// play draws each frame over the one before. Where it cannot move the cursor, it draws only the last.
func play(c *builtin.Call) {
	_, inPlace := builtin.TerminalFile(c.Ctx.Stdout)
	inPlace = inPlace && os.Getenv("TERM") != "dumb"
	lines, due := 0, time.Now()
	frames(c, func(i int, picture value.Value) {
		if !inPlace {
			if i == c.Whole("n")-1 {
				c.Ctx.Print(c.At.Site, asCharacters(c, picture))
			}
			return
		}
		// Each line clears the rest of itself, as clearing the screen first would flicker.
		screen, drawn := strings.Repeat("\x1b[A", lines), asCharacters(c, picture)
		lines = strings.Count(drawn, "\n")
		screen += "\r" + strings.ReplaceAll(drawn, "\n", "\x1b[K\n\r") + "\x1b[J"
		select {
		case <-time.After(time.Until(due)):
		case <-c.Ctx.Program.RunContext().Done():
			c.Check(ir.ErrInterrupted)
		}
		due = time.Now().Add(time.Duration(float64(time.Second) / c.Real("fps")))
		c.Ctx.Print(c.At.Site, screen)
	})
}

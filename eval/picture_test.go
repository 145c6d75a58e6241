package eval_test

import (
	"image/gif"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/scripttest"
)

func TestPicturesAreValues(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		d := newDrawing(t, dev)
		for source, same := range map[string]string{
			"p = plot([1, 2]); if true { p; p + bar([3]) }": "plot([1, 2])\nplot([1, 2]) + bar([3])",
			"p = plot([1, 2])":                                                  "",
			"v = [1, 3, 2]; p = plot(v); v[0] = 9; p":                           "plot([1, 3, 2])",
			"fn f() { plot([1, 3]); return 1 }; n = f()":                        "plot([1, 3])",
			"for i in range(2) { plot([i, 3]); }":                               "plot([0, 3])\nplot([1, 3])",
			`plot([1, 2], labels="a") + plot([9, 0], labels="b")`:               `plot([0, 1], [1, 2], [9, 0], labels=["a", "b"])`,
			"panels(list(bar([1, 2]), hist([1])))":                              "panels(bar([1, 2]), hist([1]), columns=2)",
			"fn f(i, u) { return plot(u), u * 2 }; animate(f, 3, state=[1, 2])": "plot([4, 8])",
		} {
			if got, want := d.draw(source, 1<<16), d.draw(same, 1<<16); got != want {
				t.Errorf("%s drew\n%s, want\n%s", source, got, want)
			}
		}
	})
}

func TestAnAnimationIsAGIFOfReducedFrames(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *graph.Device) {
		gputest.SkipInSample(t, dev.Info())
		t.Chdir(t.TempDir())
		d := newDrawing(t, dev)
		const frames, rawBytes = 6, 4 * 2000 * 2000
		d.draw(`fn f(i, u) { print(stats().live_bytes); return image(u, size=[200, 150], clim=[0, 5]), u + 1 }
save("a.gif", animate(f, 6, state=zeros(2000, 2000, dtype="f32"), fps=10))`, frames*rawBytes/10)
		if live := strings.Fields(d.text.String()); len(live) != frames || live[frames-1] != live[frames-2] {
			t.Errorf("the frames saw these live bytes: %v", live)
		}
		if err := d.Run(t.Context(), "t", `fn g(i) = plot(ones(3) * [1, 2][i]); animate(g, 3, file="a.gif")`); err == nil {
			t.Error("a frame failed, and the animation did not")
		}
		file, err := os.Open("a.gif")
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		film, err := gif.DecodeAll(file)
		if left, _ := os.ReadDir("."); err != nil || len(left) != 1 || len(film.Image) != frames || film.Delay[0] != 10 || film.Config.Width != 200 {
			t.Fatalf("found %v: %v", left, err)
		}
		if film.Image[0].At(80, 70) == film.Image[frames-1].At(80, 70) {
			t.Error("the state did not change the colour")
		}
	})
}

// svgOf gives the file that a picture makes.
func (d *drawing) svgOf(picture string, mostBytes int64) string {
	d.t.Helper()
	d.draw(`save("p.svg", `+picture+`)`, mostBytes)
	data, err := os.ReadFile("p.svg")
	if err != nil {
		d.t.Fatal(err)
	}
	return string(data)
}

func TestTwoWaysToWriteAFigureDrawTheSame(t *testing.T) {
	scripttest.OnEachEngineInBytecode(t, func(t *testing.T, dev *graph.Device) {
		t.Chdir(t.TempDir())
		d := newDrawing(t, dev)
		d.draw(`a = [1, 2, 3, 9]; b = [2, 3, 5, 6]; k = ["u", "u", "u", "u", "v", "v", "v", "v"]; t = table(k=k, x=concat(a, b)); n = ["p", "q", "r", "s"]`, 1<<16)
		for source, same := range map[string]string{
			`bar(n, a, labels="a") + bar(n, b, labels="b")`: `bar(n, a, b, labels=["a", "b"])`,
			`bar(a, labels=n)`:                              `bar(n, a)`,
			`boxplot(t.x, by=k)`:                            `boxplot(a, b, labels=["u", "v"])`,
			`boxplot(t, by="k", legend=false)`:              `boxplot(table(u=a, v=b))`,
			`boxplot(stack(a, b, axis=1))`:                  `boxplot(t.x, by=[0, 0, 0, 0, 1, 1, 1, 1])`,
			`boxplot(t.x, by=198765 + (t.k == "v") / 4)`:    `boxplot(a, b, labels=["198765", "198765.25"])`,
			`boxplot(concat(a, nan, inf))`:                  `boxplot(list(a))`,
			`plot(a, size="5.08 x 2.54 cm")`:                `plot(a, size=[2, 1], units="in")`,
			`plot(a), size=["144pt", "1in"], font_size=5`:   `plot(a, size="2x1in", font_size=5)`,
			`quiver(eye(2), 2 * eye(2))`:                    `quiver([0, 1], [0, 1], eye(2), 2 * eye(2))`,
			`surface(eye(3))`:                               `surface(range(3), range(3), eye(3))`,
			`plot(a, marker="s")`:                           `plot(a, marker="square")`,
			`plot(n, a) + vline("q") + annotate(7, "r", 2)`: `plot(n, a) + vline(1) + annotate("7", 2, 2)`,
		} {
			if got, want := d.svgOf(source, 1<<16), d.svgOf(same, 1<<16); got != want {
				t.Errorf("%s drew\n%s, and %s drew\n%s", source, got, same, want)
			}
		}
	})
}

func TestEachKeywordChangesTheFile(t *testing.T) {
	t.Chdir(t.TempDir())
	d := newDrawing(t, openHost(t, 0))
	drawnBy := map[string]string{}
	for _, keywords := range []string{
		``, `marker="^"`, `marker="^", hollow=true`, `marker="^", marker_size=9`, `alpha=0.5`, `width=3`, `legend=false`, `legend="lower left"`, `legend="above"`,
		`legend="outside"`, `xticks=[0, 2]`, `xticks=[0, 2], xticklabels=["a", "b"]`, `yticks=[]`, `yticklabels=[]`, `grid=true`, `grid=false`, `grid="y"`, `font_size=7`, `size="9cm"`,
	} {
		svg := d.svgOf(`plot([1, 2, 3], labels="a", `+keywords+`)`, 1<<16)
		if other, seen := drawnBy[svg]; seen {
			t.Errorf("%q draws the same as %q", keywords, other)
		}
		drawnBy[svg] = keywords
	}
}

func TestLargeFiguresReadBackLittle(t *testing.T) {
	t.Chdir(t.TempDir())
	d := newDrawing(t, openHost(t, 0))
	d.draw("seed(1); y = randn(1e6)^3; x = range(1e6); m = reshape(y, 1000, 1000)", 0)
	for _, picture := range []string{"band(x, y, y + 1)", "boxplot(y)", "boxplot(y, by=x % 7)", "quiver(m, m)", "surface(m)"} {
		if svg := d.svgOf(picture, 400_000); len(svg) > 1_000_000 {
			t.Errorf("%s made a file of %d bytes", picture, len(svg))
		}
	}
}

func TestWhatCannotBeShownIsNoted(t *testing.T) {
	t.Chdir(t.TempDir())
	d := newDrawing(t, openHost(t, 0))
	for picture, want := range map[string]string{
		`plot([1], title=r"$\mew$")`:                          `\mew is not a command`,
		`plot([1], title="波")`:                                "lacks some characters",
		`bar(date_text(range(500)), ones(500))`:               "left out",
		`bar(["a", "a"], [1, 2])`:                             "x repeats",
		`plot([1], title="far_too_long_a_title", size="2cm")`: "cut short",
	} {
		d.draw(`save("p.pdf", `+picture+`)`, 1<<16)
		if !strings.Contains(d.notes.String(), want) {
			t.Errorf("%s noted %q", picture, &d.notes)
		}
	}
}

func TestEachKindOfLayerSurvivesAWorkspace(t *testing.T) {
	b, path := newBench(t, openHost(t, 0)), filepath.Join(t.TempDir(), "figures.npz")
	b.run(`x = range(5); t = table(k=["a", "a", "b", "b", "b"], x=x)
p = scatter(x, x, marker="square", xticks=[0, 4], xticklabels=["first", "last"]) + band(x, x - 1, inf) + hline(2) + vline([1, 2]) + annotate("peak", 2, 2, at=[3, 1])
sheet = panels(p, boxplot(t, by="k"), quiver(eye(3), eye(3)), surface(eye(3)), size=["17cm", "12cm"], letters=true)`)
	drawn := b.run("sheet")
	_, err := b.Save(t.Context(), path)
	b.must(err)
	b.must(b.Forget())
	_, err = b.Restore(t.Context(), path)
	b.must(err)
	b.shows("sheet", drawn)
}

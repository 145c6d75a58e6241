package eval_test

import (
	"image/gif"
	"os"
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

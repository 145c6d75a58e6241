package eval_test

import (
	"testing"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/scripttest"
)

func TestRandomLoopsRunAsTheyDoStepByStep(t *testing.T) {
	scripttest.OnEachEngine(t, func(t *testing.T, dev *gpu.Device) {
		switch info := dev.Info(); {
		case info.Platform == "":
			scripttest.CompareLoops(t, dev, "always", 2500, 4, 5, 9, 21)
			scripttest.CompareLoops(t, dev, "auto", 200, 9, 70)
		case info.Doubles: // the programs compare f64 with f64
			scripttest.CompareLoops(t, dev, "always", openCLPrograms(t)/5+8, 5, 21)
		}
	})
}

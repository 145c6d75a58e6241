package eval_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/scripttest"
)

// The sizes are on both sides of a panel's width, and on the host of a block's.
func TestFactorisationsHaveSmallResiduals(t *testing.T) {
	script, err := os.ReadFile("testdata/residuals/residuals.clv")
	if err != nil {
		t.Fatal(err)
	}
	scripttest.OnEachEngineInBytecode(t, func(t *testing.T, dev *graph.Device) {
		kinds, sizes := []string{"f32", "f64", "c64", "c128"}, []string{"1", "2", "5", "33", "200"}
		orders := []string{"9", "12", "15", "20", "24", "25", "30", "55"}
		if gputest.BuildsSlowly(dev.Info()) { // each type has large kernels of its own
			kinds, sizes, orders = []string{"f32", "c128"}, []string{"5", "37"}, []string{"15", "20", "24"}
		}
		for _, kind := range kinds {
			eps := "2^-23"
			if kind == "f64" || kind == "c128" {
				eps = "2^-52"
				if !dev.Info().Doubles {
					continue
				}
			}
			t.Run(kind, func(t *testing.T) {
				settings := fmt.Sprintf("kind = %s; eps = %s; sizes = [%s]; orders = [%s]\n", kind, eps, strings.Join(sizes, ", "), strings.Join(orders, ", "))
				newBench(t, dev).shows(settings+string(script), fmt.Sprintln(74*len(sizes)+8*len(orders)+12))
			})
		}
	})
}

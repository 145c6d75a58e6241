package library

import (
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
)

func randomBuiltins() []builtin.Builtin {
	return builtin.InGroup("Random", []builtin.Builtin{{
		Name: "seed", Params: "n, stream = 0", Run: seed,
		Help: "restarts the random numbers; a seed gives the same ones on every device, and each stream of it independent ones", Example: "seed(42); rand(2)",
	}})
}

func seed(c *builtin.Call) value.Value {
	// Philox gives unrelated numbers for any two keys. This odd factor keeps the streams of one seed far from all other seeds.
	const goldenRatio = 0x9e3779b97f4a7c15
	c.Ctx.Device.Seed(uint64(c.Count("n")) + uint64(c.Count("stream"))*goldenRatio)
	return value.Nothing()
}

// Command embed runs clrepl inside a Go program: it hands over a slice, runs some source on the
// best device, and takes the results back.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/clrepl/clrepl/eval"
)

const program = `
	clipped = tanh(samples * gain)
	loudness = sqrt(mean(clipped^2))
`

func main() {
	if err := softClip(context.Background(), []float32{0, 0.1, 0.5, -2}); err != nil {
		log.Fatal(err)
	}
}

func softClip(ctx context.Context, samples []float32) error {
	in, err := eval.New(eval.Options{})
	if err != nil {
		return err
	}
	defer in.Close()

	if err := eval.Set(in, "samples", samples); err != nil {
		return err
	}
	if err := in.Define(ctx, "gain", "3"); err != nil {
		return err
	}
	if err := in.Run(ctx, "softclip", program); err != nil {
		return err
	}
	clipped, _, err := eval.Get[float32](in, "clipped")
	if err != nil {
		return err
	}
	loudness, _, err := eval.Get[float64](in, "loudness")
	if err != nil {
		return err
	}
	fmt.Printf("clipped %.3f, loudness %.3f\n", clipped, loudness[0])
	return nil
}

package linalg_test

import (
	"fmt"
	"testing"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu/gputest"
	"github.com/clrepl/clrepl/gpu/opencl"
)

// The elements are small whole numbers, so every sum is exact. A product with a vector takes no tiles, and checks the rest.
const productsOfViews = `
fn drawn(rows, columns, turned) {
    if turned { return transpose(drawn(columns, rows, false), axes=[1, 0]) }
    whole = zeros(rows + 4, columns + 4, dtype=type) + nan
    digits = floor(rand(2, rows, columns, dtype=dtype(real(whole))) * 5) - 2
    whole[2:-2, skipped:skipped + columns] = complex(digits[0], digits[1]) if type == "c64" or type == "c128" else digits[0]
    return whole[2:-2, skipped:skipped + columns]
}
for turns in range(4) {
    a = drawn(side, inner, turns % 2 == 1); b = drawn(inner, side + 4, turns >= 2)
    v = floor(rand(side + 4, dtype=dtype(real(a))) * 3) + 1
    assert(all((a @ b) @ v == a @ (b @ v)))
}`

// Slices lie among NaN, in either order, and aligned or not. A GPU keeps its larger tiles for products that fill it.
func TestMatMulOfViews(t *testing.T) {
	for name, options := range map[string]opencl.Options{"own groups": {}, "groups of one": {GPUGroup: 1}} {
		t.Run(name, func(t *testing.T) {
			dev := gputest.OpenCL(t, options)
			gputest.SkipInSample(t, dev.Info())
			types, sizes := []string{"f32", "c64"}, [][2]int{{132, 20}, {36, 1100}}
			if dev.Info().GPU && options.GPUGroup == 0 {
				sizes = append(sizes, [2]int{1100, 36}, [2]int{2180, 516})
				if dev.Info().Doubles {
					types = append(types, "f64", "c128")
				}
			}
			in, err := eval.New(eval.Options{OpenDevice: dev})
			if err != nil {
				t.Fatal(err)
			}
			defer in.Close()
			for _, typ := range types {
				for _, size := range sizes {
					for _, skipped := range []int{4, 1} {
						settings := fmt.Sprintf("type = %q; side = %d; inner = %d; skipped = %d", typ, size[0], size[1], skipped)
						if err := in.Run(t.Context(), "products", settings+productsOfViews); err != nil {
							t.Errorf("%s: %v", settings, err)
						}
					}
				}
			}
		})
	}
}

package eval

import "testing"

func TestRefusedSelectionWritesNothing(t *testing.T) {
	in, _ := newHost(t, Options{})
	mustRun(t, in, "v = [1, 2, 3]")
	for _, source := range []string{"v[[0, 3]] = 9", "v[[0, 0.5]].neg()", "v[[0, 1]] = [9]", "v[v > 1] = 1i", "v[[true]] = 9"} {
		if err := in.Run(t.Context(), "t", source); err == nil {
			t.Errorf("%s succeeded", source)
		}
		mustRun(t, in, "assert(v == [1, 2, 3])")
	}
}

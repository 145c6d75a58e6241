package jupyter

import (
	"fmt"
	"slices"
	"testing"
)

func TestNoticesFromBeforeACellAreShownInItOnce(t *testing.T) {
	var shown []string
	o := &output{publish: func(_ string, _ *request, body object) {
		shown = append(shown, string(body["name"])+string(body["text"]))
	}}
	fmt.Fprint(stream{o, stderr}, "no f64")
	fmt.Fprint(stream{o, stdout}, "from a silent cell")
	for count := range 2 {
		o.direct(&request{}, count)
		fmt.Fprint(stream{o, stdout}, count)
		o.direct(nil, 0)
	}
	if want := []string{`"stderr""no f64"`, `"stdout""0"`, `"stdout""1"`}; !slices.Equal(shown, want) {
		t.Errorf("got %s", shown)
	}
}

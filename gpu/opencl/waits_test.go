package opencl

import (
	"testing"
	"time"
)

func TestALongWaitForBuildsIsTold(t *testing.T) {
	done := make(chan struct{})
	w := waits{total: time.Second, tell: func() { close(done) }}
	if err := w.await(done, nil); err != nil || w.total <= time.Second {
		t.Errorf("got %v, with a total of %v", err, w.total)
	}
}

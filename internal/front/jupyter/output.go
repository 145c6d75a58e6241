package jupyter

import (
	"bytes"
	"sync"
	"time"

	"github.com/clrepl/clrepl/eval/notebook"
)

// Text waits so long for more, or until there is so much. A message for each line would pass the server's limit on their rate.
const streamDelay, streamBytes = 50 * time.Millisecond, 1 << 20

const stdout, stderr = "stdout", "stderr"

// output publishes what a cell shows, in order.
type output struct {
	publish func(kind string, parent *request, body object)

	mu      sync.Mutex
	cell    *request // nil between cells, and for a silent one
	count   int
	stream  string // to which the text goes
	text    bytes.Buffer
	flusher *time.Timer
	notices string // that came while no cell could show them, such as those of the device's start
}

// direct sends further output to a cell.
func (o *output) direct(cell *request, count int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.flush()
	o.cell, o.count = cell, count
	if cell != nil {
		o.stream = stderr
		o.text.WriteString(o.notices)
		o.notices = ""
		o.flush()
	}
}

func (o *output) flush() {
	switch {
	case o.text.Len() > 0 && o.cell != nil:
		o.publish("stream", o.cell, object{"name": encoded(o.stream), "text": encoded(o.text.String())})
	case o.stream == stderr:
		o.notices += o.text.String()
	}
	o.text.Reset()
	if o.flusher != nil {
		o.flusher.Stop()
		o.flusher = nil
	}
}

// stream is stdout or stderr.
type stream struct {
	*output
	name string
}

func (s stream) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A message ends at the end of a line, where it cannot cut a character in two.
	if s.stream != s.name || (s.text.Len() > streamBytes && bytes.HasSuffix(s.text.Bytes(), []byte("\n"))) {
		s.flush()
	}
	s.stream = s.name
	if s.flusher == nil {
		s.flusher = time.AfterFunc(streamDelay, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.flush()
		})
	}
	return s.text.Write(text)
}

// Show makes a stream a notebook.Writer.
func (s stream) Show(shown notebook.Output) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.flush()
	if s.cell == nil {
		return nil
	}
	data, metadata := object{"text/plain": encoded(shown.Text)}, object{}
	if shown.HTML != "" {
		data["text/html"] = encoded(shown.HTML)
	}
	if shown.PNG != nil {
		data["image/png"] = encoded(shown.PNG)
	}
	if shown.Width > 0 {
		metadata["image/png"] = encoded(map[string]int{"width": shown.Width})
	}
	kind, body := "display_data", object{"data": encoded(data), "metadata": encoded(metadata)}
	if shown.IsResult {
		kind, body["execution_count"] = "execute_result", encoded(s.count)
	}
	s.publish(kind, s.cell, body)
	return nil
}

// Package jupyter is clrepl as a Jupyter kernel: the messages of that protocol, around a session.Session.
package jupyter

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"sync/atomic"
	"time"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/front/jupyter/zmtp"
	"github.com/clrepl/clrepl/internal/front/session"
)

// mostWaiting requests is more than a notebook has cells.
const mostWaiting = 4096

type kernel struct {
	wire
	output
	sitting session.Session
	version string
	iopub   *zmtp.Socket
	waiting chan *request // on the shell channel
	stop    context.CancelFunc
	cells   int

	interrupt atomic.Pointer[context.CancelFunc] // of the cell that is running
}

// Run serves the connection that a file describes, until it is shut down or the context ends.
func Run(ctx context.Context, connectionFile string, options eval.Options, version string) error {
	c, err := readConnection(connectionFile)
	if err != nil {
		return err
	}
	k := &kernel{wire: wire{key: []byte(c.Key), session: rand.Text(), seen: map[string]bool{}}, version: version, waiting: make(chan *request, mostWaiting)}
	ctx, k.stop = context.WithCancel(ctx)
	defer k.stop()
	defer k.watchProcess(ctx)()
	k.publish = func(kind string, parent *request, body object) {
		k.iopub.Publish(k.frames([][]byte{[]byte(kind)}, kind, parent.header, body))
	}
	ignore := func(*zmtp.Peer, [][]byte) {}
	k.iopub, err = c.listen(c.IOPub, "PUB", ignore)
	if err != nil {
		return err
	}
	defer k.iopub.Close()
	for _, channel := range []struct {
		port   int
		kind   string
		handle func(*zmtp.Peer, [][]byte)
	}{
		{c.Heartbeat, "REP", (*zmtp.Peer).Send}, {c.Stdin, "ROUTER", ignore},
		{c.Control, "ROUTER", k.checked(k.control)}, {c.Shell, "ROUTER", k.checked(func(r *request) { k.waiting <- r })},
	} {
		socket, err := c.listen(channel.port, channel.kind, channel.handle)
		if err != nil {
			return err
		}
		defer socket.Close()
	}
	return k.serve(ctx, options)
}

// watchProcess takes Ctrl-C as an interrupt. It stops the kernel if the server that started it dies, which would leave the device held.
func (k *kernel) watchProcess(ctx context.Context) (undo func()) {
	interrupts, parent := make(chan os.Signal, 1), os.Getppid()
	signal.Notify(interrupts, os.Interrupt)
	go func() {
		for tick := time.Tick(time.Second); ; {
			select {
			case <-interrupts:
				k.interruptCell()
			case <-tick:
				if os.Getenv("JPY_PARENT_PID") != "" && os.Getppid() != parent {
					k.stop()
				}
			case <-ctx.Done():
				return
			}
		}
	}()
	return func() { signal.Stop(interrupts) }
}

func (k *kernel) interruptCell() {
	if cancel := k.interrupt.Load(); cancel != nil {
		(*cancel)()
	}
}

// checked drops a message that is malformed or not signed, with a line in the server's log.
func (k *kernel) checked(handle func(*request)) func(*zmtp.Peer, [][]byte) {
	return func(from *zmtp.Peer, frames [][]byte) {
		if r, err := k.parse(from, frames); err != nil {
			fmt.Fprintln(os.Stderr, "clrepl: a message is ignored:", err)
		} else {
			handle(r)
		}
	}
}

func (k *kernel) serve(ctx context.Context, options eval.Options) error {
	dev, err := gpu.Open(session.DeviceOptions(options))
	if err != nil {
		return err
	}
	options.Stdout, options.Stderr = stream{&k.output, stdout}, stream{&k.output, stderr}
	// Colours stay off: a notebook tints an error's background, and on that no red is easy to read in both themes.
	if err := k.sitting.Start(dev, options); err != nil {
		dev.Close()
		return err
	}
	defer k.sitting.Close()
	for {
		select {
		case r := <-k.waiting:
			k.shell(ctx, r)
		case <-ctx.Done():
			return nil
		}
	}
}

// answer replies to a request between the statuses busy and idle. One for which reply gives nil has no answer.
func (k *kernel) answer(r *request, reply func() object) {
	k.publish("status", r, object{"execution_state": encoded("busy")})
	if body := reply(); body != nil {
		if body["status"] == nil {
			body["status"] = encoded("ok")
		}
		r.from.Send(k.frames(r.route, strings.TrimSuffix(r.kind, "request")+"reply", r.header, body))
	}
	k.publish("status", r, object{"execution_state": encoded("idle")})
}

// control answers what must not wait for a cell.
func (k *kernel) control(r *request) {
	k.answer(r, func() object {
		switch r.kind {
		case "kernel_info_request":
			return k.info()
		case "interrupt_request":
			k.interruptCell()
			return object{}
		case "shutdown_request":
			return object{"restart": encoded(r.content.Restart)}
		}
		return nil
	})
	if r.kind == "shutdown_request" {
		k.stop()
	}
}

func (k *kernel) info() object {
	return object{
		"protocol_version": encoded(protocolVersion), "implementation": encoded("clrepl"), "implementation_version": encoded(k.version),
		"banner": encoded("clrepl " + k.version + ". :help lists the commands and functions."), "help_links": encoded([]string{}),
		// Notebooks know no grammar of ours, and Python's has the same comments, strings and numbers.
		"language_info": encoded(map[string]string{
			"name": "clrepl", "version": k.version, "mimetype": "text/x-python", "file_extension": ".clv", "codemirror_mode": "python", "pygments_lexer": "python",
		}),
	}
}

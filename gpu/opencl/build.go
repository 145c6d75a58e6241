package opencl

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/clrepl/clrepl/gpu/opencl/cl"
	"github.com/clrepl/clrepl/kernels/clgen"
	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// closingPatience covers the slowest build seen on a GPU, that of the bytecode kernel.
	closingPatience = 5 * time.Second
	// claimPatience is how long another process may take over the same build. It may have been suspended.
	claimPatience = 20 * time.Second
)

// The cache also keeps notes on a source, under these prefixes.
const (
	partOf  = "part of:" // has the name of its kernel, and then the larger source that it was built in
	tooSlow = "too slow to wait for:"
)

// build is a program that is being built, on a goroutine of its own so that waiting can be interrupted.
type build struct {
	done    chan struct{}
	urgent  chan struct{} // closed by hurry
	program *cl.Program
	err     error
	kernels map[string]*cl.Kernel
	waits   *waits
}

func (b *build) ready() bool { return ir.Stopped(b.done) }

// hurry lets the build go ahead of its turn.
func (b *build) hurry() {
	if !ir.Stopped(b.urgent) {
		close(b.urgent)
	}
}

func (b *build) wait(stop <-chan struct{}) error {
	b.hurry()
	if !b.ready() {
		if err := b.waits.await(b.done, stop); err != nil {
			return err
		}
	}
	return b.err
}

// kernel waits for the build and gives one of its entry points.
func (b *build) kernel(name string, stop <-chan struct{}) (*cl.Kernel, error) {
	if k := b.kernels[name]; k != nil {
		return k, nil
	}
	if err := b.wait(stop); err != nil {
		return nil, err
	}
	k, err := b.program.Kernel(name)
	if err == nil {
		b.kernels[name] = k
	}
	return k, err
}

// builder builds each source once. Builds that nobody waits for take turns, because a driver such as NVIDIA's
// compiles one program at a time, and a build that is needed now would stand behind them all.
type builder struct {
	context  *cl.Context
	options  string
	onSource func(string) // or nil
	cache    diskCache
	builds   map[string]*build
	turn     chan struct{}
	closing  chan struct{}
	running  sync.WaitGroup
	waits    waits
}

func newBuilder(context *cl.Context, device *cl.Device, settings Options) *builder {
	options := "-w" // or drivers print warnings to stderr
	if device.RoundsDivision {
		options += " -cl-fp32-correctly-rounded-divide-sqrt"
	}
	if settings.FlushSubnormals {
		options += " -cl-denorms-are-zero"
	}
	return &builder{
		context: context, options: options, onSource: settings.OnSource,
		cache:  diskCache{dir: settings.CacheDir, limit: cacheLimit, identity: fmt.Sprintln(device.Name, device.Platform, device.Driver, options)},
		builds: map[string]*build{}, turn: make(chan struct{}, 1), closing: make(chan struct{}),
	}
}

// start gives the build of the source, and begins it unless it is under way or has succeeded.
func (r *builder) start(source string) *build { return r.begin(source, r.run) }

// startTogether is start for a source with several kernels. It notes where each lies, under the source that it has alone.
func (r *builder) startTogether(whole string, sources, names []string) *build {
	return r.begin(whole, func(b *build, _ string) {
		r.run(b, whole)
		for i := 0; i < len(sources) && b.err == nil; i++ {
			r.cache.store(partOf+sources[i], []byte(names[i]+"\n"+whole))
		}
	})
}

// find gives the source to start for a fused kernel, and the kernel's name there. known says that it has been built before.
func (r *builder) find(source string) (whole, name string, known bool) {
	if r.builds[source] != nil || r.cache.has(source) {
		return source, clgen.KernelName, true
	}
	if name, whole, found := strings.Cut(string(r.cache.load(partOf+source)), "\n"); found && r.cache.has(whole) {
		return whole, name, true
	}
	return source, clgen.KernelName, false
}

// startForNextRun begins a build that close will wait for, unless that has been in vain before.
func (r *builder) startForNextRun(source string) {
	if !r.cache.has(tooSlow + source) {
		r.start(source).hurry()
	}
}

// startUser leaves out the cache, since a driver describes a kernel's parameters only when it has the source.
func (r *builder) startUser(source string) *build {
	return r.begin("by the user:"+source, func(b *build, _ string) {
		b.program, b.err = r.context.BuildSource(source, r.options+" -cl-kernel-arg-info")
		close(b.done)
	})
}

func (r *builder) begin(source string, run func(*build, string)) *build {
	if b := r.builds[source]; b != nil && (!b.ready() || b.err == nil) {
		return b
	}
	b := &build{done: make(chan struct{}), urgent: make(chan struct{}), kernels: map[string]*cl.Kernel{}, waits: &r.waits}
	r.builds[source] = b
	if r.onSource != nil {
		r.onSource(source)
	}
	r.running.Go(func() {
		select {
		case r.turn <- struct{}{}:
			defer func() { <-r.turn }()
		case <-b.urgent:
		case <-r.closing:
		}
		if ir.Stopped(r.closing) && !ir.Stopped(b.urgent) {
			b.err = ir.ErrInterrupted
			close(b.done)
			return
		}
		run(b, source)
	})
	return b
}

// load finishes the build from the disk cache, if it can.
func (r *builder) load(b *build, source string) bool {
	binary := r.cache.load(source)
	if binary == nil {
		return false
	}
	b.program, b.err = r.context.BuildBinary(binary, r.options)
	if b.err != nil {
		return false
	}
	close(b.done)
	return true
}

func (r *builder) run(b *build, source string) {
	if r.load(b, source) {
		return
	}
	release := r.cache.claim(source, claimPatience)
	if release != nil {
		defer release()
		if r.load(b, source) {
			return
		}
	}
	b.program, b.err = r.context.BuildSource(source, r.options)
	// Some drivers finish compiling here, and do not take a launch of the program meanwhile.
	var binary []byte
	if b.err == nil && release != nil {
		binary = b.program.Binary()
	}
	close(b.done)
	if binary != nil {
		r.cache.store(source, binary)
	}
}

// close gives the builds that have begun a little time to reach the disk cache, so that short
// scripts fill it too. One that takes longer is noted there, and never holds up an exit again.
// It calls then once nothing is building, which may be after it has returned.
func (r *builder) close(then func()) {
	close(r.closing)
	patience, finished := time.Now().Add(closingPatience), true
	for source, b := range r.builds {
		if !b.ready() && !r.cache.has(tooSlow+source) {
			select {
			case <-b.done:
			case <-time.After(time.Until(patience)):
				r.cache.store(tooSlow+source, nil)
			}
		}
		finished = finished && b.ready()
	}
	if finished {
		r.release(then)
	} else {
		go r.release(then)
	}
}

func (r *builder) release(then func()) {
	r.running.Wait()
	for _, b := range r.builds {
		for _, k := range b.kernels {
			k.Release()
		}
		if b.program != nil {
			b.program.Release()
		}
	}
	then()
}

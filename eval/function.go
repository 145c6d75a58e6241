package eval

import (
	"slices"

	"github.com/clrepl/clrepl/lang"
)

const (
	// maxCallDepth stops runaway recursion within milliseconds.
	maxCallDepth = 10_000
	// maxStackLevels bounds the nested closures of all calls under way. A level takes under 1 KB of
	// the Go stack, whose own limit of 1 GB cannot be recovered from.
	maxStackLevels = 250_000
)

// function is a built-in, or a user's function with the frame it was defined in.
type function struct {
	builtin *builtin
	code    *functionCode
	parent  *frame
}

func (fn *function) signature() *signature {
	if fn.builtin != nil {
		return fn.builtin.signature()
	}
	return &fn.code.signature
}

// functionCode is a compiled fn statement. Its parameters take the first slots.
type functionCode struct {
	signature
	defaults []expression // by parameter
	body     statement
	slots    int
	levels   int  // of closures in the body
	encloses bool // it defines functions, which may outlive the call
	origin   origin
}

func (c *compiler) definition(n *lang.Node) statement {
	target := c.variable(n.Text)
	inner := &compiler{in: c.in, source: c.source, top: c.top, compiled: c.compiled}
	inner.scope = &scope{slots: map[string]int{}, tentative: map[string]bool{}, parent: c.scope}
	parameters, body := n.Kids[0].Kids, n.Kids[1]
	for _, p := range parameters {
		inner.scope.add(p.Text, false)
	}
	inner.declare(n.Kids[0])
	inner.declare(body)

	code := &functionCode{signature: signature{name: n.Text, positional: len(parameters)}, slots: len(inner.scope.slots)}
	code.defaults = make([]expression, len(parameters))
	for i, p := range parameters {
		code.parameters = append(code.parameters, parameter{name: p.Text, optional: p.Kind == lang.Keyword})
		if p.Kind == lang.Keyword {
			code.defaults[i] = inner.expression(p)
		}
	}
	code.body = inner.block(body)
	code.levels, code.encloses = inner.deepest, inner.defines
	c.defines = true
	code.origin = origin{top: c.top, node: n, scope: inner.scope}
	if c.compiled != nil {
		c.compiled(code)
	}
	return func(f *frame) flow {
		store(target.cell(f), functionValue(&function{code: code, parent: f}))
		return proceed
	}
}

// callSite is what is known of a call before it runs.
type callSite struct {
	site
	nodes    []*lang.Node // the arguments, for a method led by the receiver
	keywords []string     // the names of the last arguments
}

func (c *compiler) callSite(n *lang.Node, arguments []*lang.Node) *callSite {
	s := &callSite{site: c.site(n), nodes: arguments}
	for _, argument := range arguments {
		if argument.Kind == lang.Keyword {
			s.keywords = append(s.keywords, argument.Text)
		}
	}
	return s
}

func (c *compiler) call(n *lang.Node) expression {
	if explain := c.explainCall(n); explain != nil {
		return explain
	}
	in, s := c.in, c.callSite(n, n.Kids[1:])
	callee, arguments := c.callee(n.Kids[0]), c.operands(s.nodes)
	return func(f *frame) value {
		fn, args := callee(f), in.push(arguments, f)
		var result value
		if fn.builtin != nil {
			result = in.callBuiltin(s, fn.builtin, args)
		} else {
			result = in.callUser(s, fn, args)
		}
		in.pop(args)
		return result
	}
}

// callee finds what a call means: the nearest variable of that name that is a function, else a built-in.
func (c *compiler) callee(n *lang.Node) func(*frame) *function {
	in, at := c.in, c.site(n)
	if n.Kind != lang.Name {
		run := c.expression(n)
		return func(f *frame) *function {
			x := run(f)
			if x.kind != functionKind {
				at.fail("%s cannot be called; a product needs *", x.describe())
			}
			return x.function()
		}
	}
	nearest, predefined := c.variable(n.Text), &function{builtin: in.library.find(n.Text)}
	return func(f *frame) *function {
		for v := nearest; v != nil; v = v.outer {
			if x := v.cell(f); x.kind == functionKind {
				return x.function()
			}
		}
		if predefined.builtin == nil {
			at.fail("%[1]s is %[2]s, not a function; index with %[1]s[i], or multiply with *", n.Text, in.read(at, nearest, f).describe())
		}
		return predefined
	}
}

func (in *Interpreter) callUser(s *callSite, fn *function, args []value) value {
	in.poll(s.site)
	code := fn.code
	if len(in.calls) >= maxCallDepth || in.levels+code.levels > maxStackLevels {
		s.fail("calls are nested %d deep, which is the limit; does %s stop calling itself?", len(in.calls), code.name)
	}
	f := in.newFrame(code.slots)
	f.parent, f.code, f.caller = fn.parent, code, s.site
	if len(args) == len(code.parameters) && len(s.keywords) == 0 {
		copy(f.slots, args)
	} else {
		code.bind(s, args, f.slots)
	}
	for _, x := range f.slots {
		x.keep()
	}
	in.calls = append(in.calls, f)
	in.levels += code.levels
	for i, fallback := range code.defaults {
		if f.slots[i].kind == undefinedKind {
			store(&f.slots[i], fallback(f))
		}
	}
	code.body(f)
	result := in.hold(f.result)
	f.escaped = code.encloses && result.holdsFunction()
	in.leave()
	return result
}

func (in *Interpreter) newFrame(slots int) *frame {
	if len(in.spareFrames) == 0 {
		in.spareFrames = append(in.spareFrames, &frame{})
	}
	f := in.spareFrames[len(in.spareFrames)-1]
	in.spareFrames = in.spareFrames[:len(in.spareFrames)-1]
	f.slots, f.result = slices.Grow(f.slots, slots)[:slots], nothing()
	clear(f.slots)
	return f
}

// leave ends the innermost call. Arrays that a returned function can see live on until Close.
func (in *Interpreter) leave() {
	f := in.calls[len(in.calls)-1]
	in.calls = in.calls[:len(in.calls)-1]
	in.levels -= f.code.levels
	store(&f.result, nothing())
	switch {
	case !f.escaped:
		f.release()
		in.spareFrames = append(in.spareFrames, f)
	case slices.ContainsFunc(f.slots, func(x value) bool { return x.kind >= arrayKind }):
		in.captured = append(in.captured, f)
	}
}

func (f *frame) release() {
	for _, x := range f.slots {
		x.release()
	}
	f.slots = f.slots[:0]
}

package autodiff

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func structureRules() map[string]rule {
	reshaped := func(c *call) { c.differentiateAs(c.traced("x")) }
	transposeIs := func(builtin, parameter string) rule {
		return func(c *call) {
			reapply := c.reapply(builtin, parameter)
			c.vjp(parameter, selecting(func(p *pass, g value.Value) value.Value { return reapply(p.emitter, g) }))
		}
	}
	return map[string]rule{
		"f32": reshaped, "f64": reshaped, "reshape": reshaped, "expand_dims": reshaped, "squeeze": reshaped,
		"reverse": transposeIs("reverse", "x"), "triu": transposeIs("triu", "a"), "tril": transposeIs("tril", "a"),
		"fftshift": transposeIs("ifftshift", "x"), "ifftshift": transposeIs("fftshift", "x"), "upsample": transposeIs("downsample", "x"),
		"downsample": downsample, "repeat": repeat, "tile": tile, "pad": pad, "take_along_axis": rearrangement, "diag": rearrangement,
		"transpose": transpose, "rotate": shiftOrRotate, "shift": shiftOrRotate, "concat": concat, "append": concat, "stack": stack, "meshgrid": meshgrid,
		"add_at": addAt, "bincount": bincount, "linspace": linspace,
		"full": func(c *call) { c.vjp("s", identity) },
		"full_like": func(c *call) {
			c.traced("x") // only its shape and type are used
			c.vjp("s", identity)
		},
	}
}

// rearrangement is the rule of any built-in that only moves, repeats or drops the elements of x, and may put zeros between
// them. Given the numbers from 1 in place of x, it says where each element of the result came from. That takes several
// passes and a scatter, so those that move elements in a regular way have rules of their own.
func rearrangement(c *call) {
	from := c.spec("x")
	if from.rank() == 0 {
		c.vjp("x", identity)
		return
	}
	reapply := c.reapply(c.signature.Name, "x")
	c.vjp("x", selecting(func(p *pass, g value.Value) value.Value {
		sources := reapply(p.emitter, p.arange(1, from.sizes...))
		return p.reshape(p.narrow(p.scatterAdd(g, sources, from.size()+1), 0, 1, from.size()), from.sizes...)
	}))
}

func downsample(c *call) {
	every := value.OfTuple([]value.Value{value.Nothing(), value.Nothing(), c.plain("k")})
	c.differentiateAs(c.indexAxis(c.traced("x"), c.axis(c.spec("x").rank()), every))
}

// sumOfCopies adds up the copies that follow each block of so many elements. It gives a matrix with a row for each block.
func (e emitter) sumOfCopies(g value.Value, blocks, each int) value.Value {
	return e.along("sum", 1, e.reshape(g, blocks, specOf(g).size()/max(blocks*each, 1), each))
}

func repeat(c *call) {
	from := c.spec("x")
	if from.rank() == 0 || c.plain("repeats").Kind == value.ArrayKind {
		rearrangement(c)
		return
	}
	end := from.rank()
	if c.has("axis") {
		end = c.axis(from.rank()) + 1
	}
	c.vjp("x", selecting(func(p *pass, g value.Value) value.Value {
		return p.reshape(p.sumOfCopies(g, ir.Product(from.sizes[:end]), ir.Product(from.sizes[end:])), from.sizes...)
	}))
}

func tile(c *call) {
	from, tiled := c.spec("x"), specOf(c.results[0]).sizes
	sizes := append(slices.Repeat([]int{1}, len(tiled)-from.rank()), from.sizes...)
	c.vjp("x", selecting(func(p *pass, g value.Value) value.Value {
		for axis, size := range sizes {
			if tiled[axis] != size {
				g = p.sumOfCopies(g, ir.Product(sizes[:axis]), size*ir.Product(tiled[axis+1:]))
			}
		}
		return p.reshape(g, from.sizes...)
	}))
}

func pad(c *call) {
	if c.plain("mode").Text() != "constant" {
		rearrangement(c)
		return
	}
	inside, widths := wholeBox(c.spec("x").sizes), c.integers("pad_width")
	for axis := range inside {
		inside[axis].Start = widths[2*axis%len(widths)]
	}
	c.vjp("x", func(p *pass, g value.Value) value.Value { return p.cropped(g, inside) })
}

func transpose(c *call) {
	axes := c.axes("axes", c.spec("x").rank())
	if !c.has("axes") {
		slices.Reverse(axes)
	}
	c.vjp("x", func(p *pass, g value.Value) value.Value { return p.permute(g, inverse(axes)) })
}

// shiftOrRotate is the rule of rotate and of shift.
func shiftOrRotate(c *call) {
	name, axis, k := c.signature.Name, c.axis(c.spec("x").rank()), c.plain("k").Re
	c.vjp("x", selecting(func(p *pass, g value.Value) value.Value { return p.along(name, axis, g, value.Number(-k)) }))
	if name == "shift" {
		c.vjp("fill", func(p *pass, g value.Value) value.Value {
			return p.masked(p.along("shift", axis, p.zeros(arraySpec{ir.Bool, specOf(g).sizes}), value.Number(k), value.Bool(true)), g)
		})
	}
}

// parts gives what is joined, which may come as one list.
func (c *call) parts() []value.Value {
	parts := c.rest
	if c.signature.Name == "append" {
		parts = append([]value.Value{c.traced("to")}, parts...)
	}
	if len(parts) == 1 && parts[0].Kind == value.ListKind {
		return parts[0].List().Items(c.at)
	}
	return parts
}

// concat is the rule of append too, which flattens its parts unless it has an axis.
func concat(c *call) {
	rank := specOf(c.results[0]).rank()
	axis, end := c.axis(rank), 0
	if c.signature.Name == "concat" && len(c.rest) == 1 && c.rest[0].Primal().Kind == value.ArrayKind { // concat([u, v])
		c.differentiateAs(c.moveAxis(c.rest[0], 0, axis))
		return
	}
	for _, part := range c.parts() {
		from, start := specOf(c.tape.unwrap(part)), end
		count := from.size()
		if rank > 1 {
			count = from.sizes[axis]
		}
		end += count
		c.vjpTo(part, func(p *pass, g value.Value) value.Value {
			return p.reshape(p.narrow(g, axis, start, count), from.sizes...)
		})
	}
}

func stack(c *call) {
	axis := c.axis(specOf(c.results[0]).rank())
	if len(c.rest) == 1 && c.rest[0].Primal().Kind == value.ArrayKind {
		c.differentiateAs(c.moveAxis(c.rest[0], 0, axis))
		return
	}
	for i, part := range c.parts() {
		c.vjpTo(part, func(p *pass, g value.Value) value.Value { return p.indexAxis(g, axis, number(i)) })
	}
}

func meshgrid(c *call) {
	axis, vector, grid := c.resultIndex, c.rest[c.resultIndex], specOf(c.results[c.resultIndex])
	if axis < 2 && len(c.rest) > 1 && c.plain("indexing").Text() == "xy" {
		axis = 1 - axis
	}
	sizes := slices.Repeat([]int{1}, grid.rank())
	sizes[axis] = grid.sizes[axis]
	c.vjpTo(vector, func(p *pass, g value.Value) value.Value {
		return p.flatten(p.unbroadcast(g, arraySpec{grid.typ, sizes}))
	})
}

func addAt(c *call) {
	indices := c.tape.save(c.plain("indices"))
	c.vjp("v", identity)
	c.vjp("x", func(p *pass, g value.Value) value.Value { return p.index(g, indices) })
}

func bincount(c *call) {
	bins := c.tape.save(c.call("i64", c.traced("x"))) // bools would pick as a mask
	c.vjp("weights", func(p *pass, g value.Value) value.Value { return p.index(g, bins) })
}

func linspace(c *call) {
	fractions := c.call("linspace", number(0), number(1), c.plain("n"))
	c.differentiateAs(c.op(ops.AddProduct, c.traced("a"), c.sub(c.traced("b"), c.traced("a")), fractions))
}

package vector

// Walk runs the body for each word from start up to end, and at least once, which spares a test before the loop.
func (b *Builder) Walk(start, end, step Value, body func(at Value)) {
	at := b.Var(start)
	b.Repeat(func() Value {
		body(at.Get())
		at.Set(at.Get().Add(step))
		return at.Get().Less(end)
	})
}

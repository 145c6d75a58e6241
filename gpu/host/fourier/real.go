package fourier

// transformReal leaves the results up to half of a real length in the line's resultRows.
// An even length has come as pairs, and an odd one without imaginary parts.
func (p *panel) transformReal(l *line, untangle *routine) {
	p.transform(l)
	first := int(l.resultRows[0]) / p.rowBytes()
	if untangle != nil {
		for tile := range p.tiles {
			copy(p.row(tile, l.length), p.row(tile, first))
		}
		p.untangle(untangle, l, l.resultRows)
		p.makeReal(l.length)
	}
	p.makeReal(first)
}

// transformToReal goes the other way, from conjugates to conjugates. It leaves half the real length times the elements.
func (p *panel) transformToReal(l *line, untangle *routine) {
	p.makeReal(0)
	if untangle != nil {
		p.makeReal(l.length)
		p.untangle(untangle, l, l.inOrder)
		p.transform(l)
		return
	}
	// A mirror image adds as much to the real parts as its original does, and only the first row has none.
	for tile := range p.tiles {
		values := p.tile(tile)
		for lane := range p.lanes {
			values[lane] /= 2
		}
		clear(values[(l.length/2+1)*2*p.lanes : l.length*2*p.lanes])
	}
	p.transform(l)
}

func (p *panel) makeReal(row int) {
	for tile := range p.tiles {
		clear(p.row(tile, row)[p.lanes:])
	}
}

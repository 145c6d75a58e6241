package fourier

import "github.com/clrepl/clrepl/kernels/machine"

// transformReal leaves the results up to half of a real length in the line's resultRows.
// An even length has come as pairs, and an odd one without imaginary parts.
func (p *panel) transformReal(l *line, untangle *routine) {
	p.transform(l)
	firstRow := int(l.resultRows[0]) / p.rowBytes()
	for tile := range p.tiles {
		first, last := p.row(tile, firstRow), p.row(tile, l.length)
		for re, im := 0, p.lanes; re < p.lanes; re, im = re+1, im+1 {
			if untangle != nil { // from the sums of the even elements and of the odd ones
				first[re], last[re], last[im] = first[re]+first[im], first[re]-first[im], 0
			}
			first[im] = 0
		}
	}
	if untangle != nil {
		p.untangle(untangle, l, l.resultRows)
	}
}

// transformToReal goes the other way, from conjugates to conjugates. It leaves half the real length times the elements.
func (p *panel) transformToReal(l *line, untangle *routine) {
	for tile := range p.tiles {
		first, last := p.row(tile, 0), p.row(tile, l.length)
		if untangle == nil {
			// A mirror image adds as much to the real parts as its original does, and only the first row has none.
			for re := range p.lanes {
				first[re], first[p.lanes+re] = first[re]/2, 0
			}
			clear(p.tile(tile)[(l.length/2+1)*2*p.lanes:])
			continue
		}
		for re := range p.lanes {
			first[re], first[p.lanes+re] = first[re]/2+last[re]/2, last[re]/2-first[re]/2
		}
	}
	if untangle != nil {
		p.untangle(untangle, l, l.inOrder)
	}
	p.transform(l)
}

// untangle does all the rows but the first and the last.
func (p *panel) untangle(r *routine, l *line, rows []int64) {
	if l.length > 1 {
		p.call(r, p.all(), &arguments{countWord: int64(l.length - 2), rowsWord: machine.Address(&p.frame, rows[1:]), tableWord: machine.Address(&p.frame, l.weights[1:])})
	}
}

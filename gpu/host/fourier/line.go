package fourier

import "slices"

// line is the tables with which a tile of complex lines of one length is transformed.
type line struct {
	length int
	padded int // the length that the levels transform, which is greater if there is a chirp
	levels []level
	// inOrder has the offset in a tile of each element, and resultRows that of each result. Both end with a spare row.
	inOrder, resultRows []int64
	chirp               *chirp
	weights             []complex128 // for untangle, made when a real line first needs them
}

// level is the butterflies that split blocks of rows into radix blocks of gap rows.
type level struct {
	radix, gap int
	twiddles   []complex128
	// split leaves results out of order. merge is its transpose, which takes elements in that order.
	split, merge *routine
}

// chirp is for Bluestein's algorithm: since 2*j*k = j^2 + k^2 - (k-j)^2, a transform is a convolution between two products.
// A second forward transform stands for the inverse, so the convolution comes out backwards.
type chirp struct {
	before, after []complex128
	filter        []complex128 // transformed, and in the order that the levels leave
	multiply      *routine
}

func (t *Transformer) line(length int) *line {
	l := t.lines[length]
	if l != nil {
		return l
	}
	l = &line{length: length, padded: length}
	radices, isSmooth := radicesOf(length)
	if !isSmooth {
		l.padded = paddedLength(length)
		radices, _ = radicesOf(l.padded)
	}
	gap := l.padded
	for _, radix := range radices {
		gap /= radix
		l.levels = append(l.levels, t.newLevel(radix, gap))
	}
	for row := range length + 1 {
		l.inOrder = append(l.inOrder, int64(row*t.rowBytes()))
	}
	if isSmooth {
		l.resultRows = t.digitReversed(l.levels)
	} else {
		l.resultRows = slices.Clone(l.inOrder[:length])
		slices.Reverse(l.resultRows)
		l.chirp = t.newChirp(l)
	}
	l.resultRows = append(l.resultRows, l.inOrder[length])
	const tablesOfPaddedLength = 3 // at most, with all the shorter ones together
	t.makeRoom(tablesOfPaddedLength * complexBytes * l.padded)
	t.lines[length] = l
	return l
}

func (t *Transformer) rowBytes() int { return t.lanes * complexBytes }

func (t *Transformer) newLevel(radix, gap int) level {
	kind := func(when twiddles) *routine {
		return t.routine(routineKey{job: joining, butterflies: butterflies{radix, when}})
	}
	if gap == 1 {
		return level{radix: radix, gap: gap, split: kind(noTwiddles), merge: kind(noTwiddles)}
	}
	twiddles := make([]complex128, 0, gap*(radix-1))
	for butterfly := range gap {
		for k := 1; k < radix; k++ {
			twiddles = append(twiddles, unitRoot(butterfly*k, gap*radix))
		}
	}
	return level{radix, gap, twiddles, kind(twiddlesAfter), kind(twiddlesBefore)}
}

// digitReversed gives the offset at which the levels leave each result.
func (t *Transformer) digitReversed(levels []level) []int64 {
	rows := []int64{0}
	for _, l := range levels {
		earlier := rows
		for digit := 1; digit < l.radix; digit++ {
			for _, row := range earlier {
				rows = append(rows, row+int64(digit*l.gap*t.rowBytes()))
			}
		}
	}
	return rows
}

func (t *Transformer) newChirp(l *line) *chirp {
	c := &chirp{before: make([]complex128, l.length), filter: make([]complex128, l.padded), multiply: t.routine(routineKey{job: multiplying})}
	for k := range c.before {
		c.before[k] = unitRoot(k*k%(2*l.length), 2*l.length)
	}
	c.after = slices.Clone(c.before)
	slices.Reverse(c.after)

	// The filter comes length-1 places early, so that the results end up in the first rows.
	p := &t.panels[0]
	p.shape(t.lanes, l.padded, 1)
	clear(p.tile(0))
	for lag := 1 - l.length; lag < l.length; lag++ {
		row, tap := p.row(0, (lag+1-l.length+l.padded)%l.padded), c.before[max(lag, -lag)]
		row[0], row[t.lanes] = real(tap), -imag(tap)
	}
	p.split(p.all(), l.levels)
	for k := range c.filter {
		row := p.row(0, k)
		c.filter[k] = complex(row[0]/float64(l.padded), row[t.lanes]/float64(l.padded))
	}
	return c
}

// makeWeights readies the line for the pairs of a real one. Weight k is -i * root^k.
func (l *line) makeWeights() {
	for k := len(l.weights); k <= l.length/2; k++ {
		root := unitRoot(k, 2*l.length)
		l.weights = append(l.weights, complex(imag(root), -real(root)))
	}
}

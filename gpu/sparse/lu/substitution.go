package lu

import "slices"

// substitute solves with the factors, and overwrites b. The room is as long as the largest front.
func substitute[T Element](supernodes []supernode[T], x, b, room []T) {
	for i := range supernodes {
		s := &supernodes[i]
		size, w := len(s.rows), room[:s.pivots]
		for k, row := range s.rows[:s.pivots] {
			w[k] = b[row] - dot(s.upper[k*size:][:k], w)
			b[row] = w[k]
		}
		for k, row := range s.rows[s.pivots:] {
			b[row] -= dot(w, s.lower[k*s.pivots:])
		}
	}
	for i := range slices.Backward(supernodes) {
		s := &supernodes[i]
		size, w := len(s.rows), room[:len(s.rows)]
		for k := s.pivots; k < size; k++ {
			w[k] = x[s.columns[k]]
		}
		for k := s.pivots - 1; k >= 0; k-- {
			row := s.upper[k*size:][:size]
			w[k] = (b[s.rows[k]] - dot(row[k+1:], w[k+1:])) / row[k]
			x[s.columns[k]] = w[k]
		}
	}
}

// substituteTransposed is substitute for the transpose of the matrix.
func substituteTransposed[T Element](supernodes []supernode[T], x, b, room []T) {
	for i := range supernodes {
		s := &supernodes[i]
		size, w := len(s.rows), room[:len(s.rows)]
		for k, column := range s.columns {
			w[k] = b[column]
		}
		for k := range s.pivots {
			row := s.upper[k*size:][:size]
			w[k] /= row[k]
			subtractMultiple(w[k+1:], w[k], row[k+1:])
		}
		for k, column := range s.columns {
			b[column] = w[k]
		}
	}
	for i := range slices.Backward(supernodes) {
		s := &supernodes[i]
		size, w := len(s.rows), room[:s.pivots]
		for k := range w {
			w[k] = b[s.columns[k]]
		}
		for k, row := range s.rows[s.pivots:] {
			subtractMultiple(w, x[row], s.lower[k*s.pivots:][:s.pivots])
		}
		for k := s.pivots - 1; k >= 0; k-- {
			x[s.rows[k]] = w[k]
			subtractMultiple(w, w[k], s.upper[k*size:][:k])
		}
	}
}

package fourier

import (
	"math"
	"math/bits"
	"slices"
)

const (
	// largestRadix is the largest prime whose butterfly, which grows with its square, is cheaper than Bluestein's convolution.
	largestRadix = 31
	// longestWhole bounds the lines that take one pass, and those that need a convolution, so that a tile stays near the second cache.
	longestWhole = 1 << 13
	// Lines from longestAlone on are worth sharing among cores, so one pass over them counts as at least fewestShared tiles.
	longestAlone, fewestShared = 1 << 12, 8
)

// Costs are roughly in cycles for one tile, as measured with AVX2. They choose between plans and depend on no timing.
const (
	never       = math.MaxFloat32
	startCost   = 1500 // once for a pass
	tileCost    = 80   // once in each pass
	moveCost    = 10   // to read and write a row
	turnCost    = 8    // to give a row the twiddle factors between two passes
	productCost = 3    // to multiply a row by a number
	// A row costs missCost more for each doubling of a tile beyond the cachedRows that the first cache holds.
	missCost, cachedRows = 1.5, 256
)

// plan is the two ways to transform a length.
type plan struct {
	wholeCost float64 // of a tile, in one pass
	// Two passes have lines of the lengths first and second. The cost is that of a tile's worth of whole lines.
	first, second int
	splitCost     float64
	roots         *unitRoots // made when two passes first need them
}

type planKey struct {
	length int
	isReal bool
}

func (t *Transformer) plan(length int, isReal bool) *plan {
	p := t.plans[planKey{length, isReal}]
	if p != nil {
		return p
	}
	p = &plan{wholeCost: never, splitCost: never}
	if n := complexLength(length, isReal); n <= longestWhole {
		p.wholeCost = passCost(n)
	}
	least := never
	for factor := 2; factor*factor <= length; factor++ {
		if length%factor != 0 {
			continue
		}
		for _, first := range [2]int{factor, length / factor} {
			second, kept := length/first, spectrumLength(first, isReal)
			firstCost, secondCost := passCost(complexLength(first, isReal)), passCost(second)+turnCost*float64(second)
			if alone := float64(t.tiles(second))*firstCost + float64(t.tiles(kept))*secondCost; alone < least {
				least, p.first, p.second, p.splitCost = alone, first, second, float64(second)*firstCost+float64(kept)*secondCost
			}
		}
	}
	t.makeRoom(0)
	t.plans[planKey{length, isReal}] = p
	return p
}

// splits reports whether so many lines take less time in two passes.
func (t *Transformer) splits(p *plan, length, lines int) bool {
	if p.wholeCost >= never || p.splitCost >= never {
		return p.splitCost < never
	}
	tiles := t.tiles(lines)
	if length >= longestAlone {
		tiles = max(tiles, fewestShared)
	}
	return startCost+p.splitCost*float64(lines)/float64(t.lanes) < p.wholeCost*float64(tiles)
}

// tiles is how many hold so many lines.
func (t *Transformer) tiles(lines int) int { return (lines + t.lanes - 1) / t.lanes }

// complexLength is that of the transform which a line needs. Real elements go in pairs, if their number is even.
func complexLength(length int, isReal bool) int {
	if isReal && length%2 == 0 {
		return length / 2
	}
	return length
}

// spectrumLength leaves out the results of a real line that mirror others.
func spectrumLength(length int, isReal bool) int {
	if isReal {
		return length/2 + 1
	}
	return length
}

func passCost(length int) float64 {
	cost := butterfliesCost(length)
	if cost >= never && length <= longestWhole {
		padded := paddedLength(length)
		cost = 2*butterfliesCost(padded) + productCost*float64(2*length+padded)
	}
	return cost + tileCost + moveCost*float64(length)
}

func butterfliesCost(length int) float64 {
	radices, isSmooth := radicesOf(length)
	if !isSmooth {
		return never
	}
	cost := missCost * max(math.Log2(float64(length)/cachedRows), 0)
	for _, radix := range radices {
		cost += max(2+float64(radix)/3, float64(radix)-4)
	}
	return cost * float64(length)
}

// radicesOf gives the sizes of a length's butterflies. The largest comes last, where it needs no twiddle factors.
func radicesOf(length int) (radices []int, isSmooth bool) {
	twos := bits.TrailingZeros(uint(length))
	length >>= twos
	for twos > 0 {
		taken := min(twos, 3)
		if twos == 4 {
			taken = 2
		}
		radices, twos = append(radices, 1<<taken), twos-taken
	}
	for odd := 3; odd <= largestRadix; odd += 2 {
		for ; length%odd == 0; length /= odd {
			radices = append(radices, odd)
		}
	}
	slices.Sort(radices)
	return radices, length == 1
}

// paddedLength is the cheapest at which Bluestein's convolution does not wrap around.
func paddedLength(length int) (best int) {
	least := never
	for _, padded := range [...]int{1, 3, 5, 7, 9, 15, 25, 35} {
		for padded < 2*length-1 {
			padded *= 2
		}
		if cost := butterfliesCost(padded); cost < least {
			best, least = padded, cost
		}
	}
	return best
}

package fourier

import "github.com/clrepl/clrepl/kernels/ir"

// schedule is the passes for one shape and kind of transform.
type schedule struct {
	passes       []pass
	scratchBytes int
}

func (t *Transformer) schedule(job ir.Transform) *schedule {
	job.Src, job.Dst = nil, nil
	s := t.schedules[job]
	if s != nil {
		return s
	}
	if p := t.plan(int(job.Length), job.Real); t.splits(p, int(job.Length), int(job.Batch*job.Inner)) {
		s = t.twoPasses(job, p)
	} else {
		s = onePass(job)
	}
	if job.Inverse { // it is the conjugate of the transform of the conjugates
		last := &s.passes[len(s.passes)-1]
		conjugate(s.passes[0].reads)
		conjugate(last.writes)
		last.divisor = float64(job.Length)
		if job.Real {
			last.divisor /= 2
		}
	}
	for i := range s.passes {
		t.prepare(&s.passes[i])
	}
	t.makeRoom(0)
	t.schedules[job] = s
	return s
}

func conjugate(runs []run) {
	for i := range runs {
		runs[i].conjugates = !runs[i].conjugates
	}
}

func onePass(job ir.Transform) *schedule {
	length := int(job.Length)
	p := pass{length: length, isReal: job.Real, columns: 1, reads: []run{samplesOf(job).columns(length, 0, 1)}, writes: spectrumRuns(job, 1)}
	if job.Inverse {
		p = p.backwards()
	}
	return &schedule{passes: []pass{p}}
}

// twoPasses sees the samples as a [first][second]. It transforms the columns into the rows of a matrix between, and then that matrix's columns.
// Real samples need only half of those.
func (t *Transformer) twoPasses(job ir.Transform, p *plan) *schedule {
	if p.roots == nil {
		p.roots = newUnitRoots(int(job.Length))
		t.makeRoom(p.roots.bytes())
	}
	kept, samples, spectrum := spectrumLength(p.first, job.Real), samplesOf(job), spectrumRuns(job, p.first)
	between, scratchBytes := array{result, job.Type, samples.outer, p.second * kept, samples.inner}, 0
	if job.Real {
		between.buffer, scratchBytes = scratch, between.outer*between.length*between.stride()
	}
	passes := []pass{
		{length: p.first, isReal: job.Real, columns: p.second, reads: []run{samples.columns(p.first, 1, p.second)}, writes: []run{between.columns(kept, kept, 1)}},
		{length: p.second, columns: kept, reads: []run{between.columns(p.second, 1, kept)}, writes: spectrum},
	}
	switch {
	case job.Inverse && job.Real:
		passes[0], passes[1] = passes[1].backwards(), passes[0].backwards()
	case job.Inverse: // in the same order, so that the second pass is still in place
		passes[0].reads[0].array, passes[1].writes[0].array = spectrumOf(job), samples
	}
	passes[1].roots = p.roots
	return &schedule{passes, scratchBytes}
}

// spectrumRuns has result c + k*period in row k of column c.
func spectrumRuns(job ir.Transform, period int) []run {
	if job.Real {
		return spectrumOf(job).halves(int(job.Length), period)
	}
	return []run{spectrumOf(job).columns(int(job.Length)/period, 1, period)}
}

// backwards is the pass from the results to the samples.
func (p pass) backwards() pass {
	p.reads, p.writes, p.toReal = p.writes, p.reads, p.isReal
	return p
}

// A group diagonalises one matrix of up to ORDER rows by Jacobi's rotations. In a round the rows are paired off, as the
// players of a tournament are, and all pairs turn at once. A sweep is the rounds in which each row meets every other.

#define EACH(cell, count) for (uint cell = get_local_id(0); cell < (count); cell += GROUP)
// Only the upper triangle is kept. An odd stride spreads a column over the banks.
#define UPPER(row, column) a[min(row, column) * (ORDER + 1) + max(row, column)]
#define MIRRORED(x, row, column) ((row) <= (column) ? (x) : conjugate(x))
#define GET(row, column) MIRRORED(UPPER(row, column), row, column)
#define PUT(row, column, x) UPPER(row, column) = MIRRORED(x, row, column)

bool is_settled(element beside, element upper, element lower) {
  const real half_epsilon = ldexp((real)1, DOUBLE ? -53 : -24);
  return squared(beside) <= fmax(half_epsilon * half_epsilon * fabs(real_part(upper) * real_part(lower)), ldexp((real)1, SETTLED_EXPONENT));
}

// The versine is 1 less the cosine. With it, a small turn makes a small rounding error.
void turn(element *x, element *y, element sine, real versine) {
  const element old = *x;
  *x -= plus_product(old * versine, conjugate(sine), *y);
  *y += plus_product(*y * -versine, sine, old);
}

ONE_GROUP void linear(long first, global const element *source, global element *vectors, global real *values, long size) {
  local element a[ORDER * (ORDER + 1)], columns[ORDER * (ORDER + 1)], sines[ORDER / 2];
  local real versines[ORDER / 2];
  local uint firsts[ORDER / 2], seconds[ORDER / 2], places[ORDER], sweeps;
  // A matrix of odd order gets a row of zeros, which never turns.
  const uint n = size, pairs = (n + 1) / 2, even = 2 * pairs;
  const long matrix = first + get_group_id(0);
  source += matrix * n * n, vectors += matrix * n * n, values += matrix * n;
  EACH(cell, even * even) {
    const uint row = cell / even, column = cell % even;
    a[row * (ORDER + 1) + column] = max(row, column) < n ? source[row * n + column] : ZERO;
    columns[row * (ORDER + 1) + column] = from_real(row == column);
  }
  if (get_local_id(0) == 0) sweeps = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint sweep = 0, rounds = 1; sweep < SWEEPS && rounds > 0; sweep++) {
    bool settled = true;
    EACH(cell, n * n) {
      const uint p = cell / n, q = cell % n;
      settled &= p >= q || is_settled(UPPER(p, q), UPPER(p, p), UPPER(q, q));
    }
    if (!settled) atomic_max(&sweeps, sweep + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    rounds = sweeps > sweep ? even - 1 : 0;

    for (uint round = 0; round < rounds; round++) {
      EACH(pair, pairs) {
        const uint ahead = round + pair, behind = round + rounds - pair;
        const uint p = ahead < rounds ? ahead : ahead - rounds, q = pair == 0 ? rounds : behind < rounds ? behind : behind - rounds;
        const element beside = GET(p, q), upper = UPPER(p, p), lower = UPPER(q, q);
        element sine = ZERO;
        real versine = 0;
        if (!is_settled(beside, upper, lower)) {
          // The tangent is beside / far, and the cosine far / length. One division serves all, as they are slow.
          const real gap = real_part(lower - upper) / 2, square = squared(beside), radius = sqrt(fma(gap, gap, square));
          const real far = fabs(gap) + radius, length = sqrt(2 * radius * far), inverse = 1 / (length * (length + far) * far);
          const element shift = from_real(copysign(square * (length * (length + far) * inverse), gap));
          sine = beside * copysign((length + far) * far * inverse, gap), versine = square * (far * inverse);
          UPPER(p, p) = upper - shift, UPPER(q, q) = lower + shift, UPPER(p, q) = ZERO;
        }
        firsts[pair] = p, seconds[pair] = q, sines[pair] = sine, versines[pair] = versine;
      }
      barrier(CLK_LOCAL_MEM_FENCE);

      // Two pairs cross in four elements. Each pair takes those with the half of the others that follow it, in a ring.
      EACH(cell, pairs * (pairs - 1) / 2) {
        const uint i = cell % pairs, beyond = i + 1 + cell / pairs, j = beyond < pairs ? beyond : beyond - pairs;
        const uint top = firsts[i], bottom = seconds[i], left = firsts[j], right = seconds[j];
        element w = GET(top, left), x = GET(top, right), y = GET(bottom, left), z = GET(bottom, right);
        turn(&w, &x, sines[j], versines[j]), turn(&y, &z, sines[j], versines[j]);
        turn(&w, &y, conjugate(sines[i]), versines[i]), turn(&x, &z, conjugate(sines[i]), versines[i]);
        PUT(top, left, w), PUT(top, right, x), PUT(bottom, left, y), PUT(bottom, right, z);
      }
      // A work-item turns two rows of the vectors, so that their reads overlap.
      EACH(cell, pairs * pairs) {
        const uint pair = cell / pairs, p = firsts[pair] * (ORDER + 1) + cell % pairs, q = seconds[pair] * (ORDER + 1) + cell % pairs;
        element w = columns[p], x = columns[q], y = columns[p + pairs], z = columns[q + pairs];
        turn(&w, &x, sines[pair], versines[pair]), turn(&y, &z, sines[pair], versines[pair]);
        columns[p] = w, columns[q] = x, columns[p + pairs] = y, columns[q + pairs] = z;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }

  // Even a NaN gets a place of its own.
#define KEY(i) fmin(real_part(UPPER(i, i)), (real)INFINITY)
  EACH(i, n) {
    uint place = 0;
    for (uint j = 0; j < n; j++) place += j < i ? KEY(j) <= KEY(i) : KEY(j) < KEY(i);
    places[i] = place, values[place] = real_part(UPPER(i, i));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH(cell, n * n) vectors[cell / n * n + places[cell % n]] = columns[cell % n * (ORDER + 1) + cell / n];
}

// A work-item finds one root; see ir.Secular. The method is that of the host engine's secular.go, which explains it.

// The sums of the terms on each side of a point, as magnitudes, and of each term times its pole's nearness.
typedef struct { real near, near_slope, far, far_slope; } terms;

real pole_distance(global const real *poles, int i, int origin) {
  return (poles[i] - poles[origin]) + (i - origin) * ldexp((real)1, SPACING_EXPONENT);
}

terms terms_at(global const real *poles, global const real *weights, int length, int origin, real side, real x, real gap) {
  terms t = {0, 0, 0, 0};
#pragma unroll 4
  for (int i = 0; i < length; i++) {
    const real inverse = 1 / (side * pole_distance(poles, i, origin) - x), term = weights[i] * inverse;
    if (inverse < 0) t.near -= term, t.near_slope += term * (x * inverse);
    else t.far += term, t.far_slope += term * ((gap - x) * inverse);
  }
  return t;
}

ONE_GROUP void linear(long first, global long *origins, global real *offsets, global const real *poles, global const real *weights,
                      long length, long items, long roundings) {
  const long item = first * GROUP + get_global_id(0);
  if (item >= items) return;
  const int root = item % length;
  const real epsilon = ldexp((real)1, DOUBLE ? -52 : -23), tolerance = roundings * epsilon;
  poles += item - root, weights += item - root;

  int origin = root;
  real side = 1, gap = INFINITY, high = 0;
  if (root + 1 < length) gap = pole_distance(poles, root + 1, root), high = gap / 2;
  else for (int i = 0; i < length; i++) high += 2 * weights[i];
  real x = high, low = 0;
  for (int step = 0; step < STEPS; step++) {
    terms t = terms_at(poles, weights, length, origin, side, x, gap);
    const bool is_first = low == 0;
    if (is_first && side > 0 && root + 1 < length && 1 + t.far < t.near) {
      origin++, side = -1;
      continue;
    }
    if (is_first) low = weights[origin] / (1 + t.far) / 2, t.near_slope = weights[origin] / x;
    const real size = 1 + t.near + t.far, value = (side + t.far - t.near) / size;
    if (value < 0) low = x; else high = x;

    const real b = t.near_slope / size, e = t.far_slope / size, r = x / gap, c = value + b - e, p = c + b * r + e * (1 - r);
    const real spread = sqrt(fabs(p * p - 4 * c * r * b)), next = x * (p > 0 ? 2 * b / (p + spread) : (p - spread) / (2 * c * r));
    const bool inside = next > low && next < high;
    if (fabs(value) <= tolerance || high - low <= 2 * epsilon * high) {
      if (inside && !is_first && fabs(next - x) < x / 2) x = next;
      break;
    }
    x = inside && (step < 8 || step % 2 == 0) ? next : sqrt(low) * sqrt(high);
  }
  origins[item] = origin, offsets[item] = side * x;
}

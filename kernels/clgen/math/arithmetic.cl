// Real and integer arithmetic on vectors.

// A divisor of 0 or -1 could trap, and leaves the same remainder as 1 does.
longv integer_rem(longv x, longv y) {
  return x % select(y, (longv)(1), (y == 0L) | (y == -1L));
}

longv integer_mod(longv x, longv y) {
  longv r = integer_rem(x, y);
  return r + (y & (r != 0L) & ((r ^ y) < 0L));
}

longv integer_floor_div(longv x, longv y) {
  longv divisor = select(y, (longv)(1), (y == 0L) | (y == -1L)), q = x / divisor, r = x - q * divisor;
  q += (r != 0L) & ((r ^ y) < 0L);
  return select(q, as_longv(-as_ulongv(x)), y == -1L) & (y != 0L);
}

long integer_power(long x, long y) {
  ulong result = 1, square = x;
  for (ulong left = y; left != 0; left >>= 1, square *= square) {
    if (left & 1) result *= square;
  }
  return result;
}

// The remainder is x - q*y for a whole q, which one fma gives exactly if q is close enough. So q
// comes from a reciprocal, which the lanes share when y is a number. The reciprocal is raised by more
// than any device's rounding, and q loses its last four bits, which makes it close enough at any size:
// each step leaves less than y, or else takes 19 bits (48 in f64) off the quotient.
realv rem_step_lanes(realv x, realv y, realv inverse) {
  return fma(-trunc(as_realv(as_maskv(x * inverse) & (maskv)(-16))), y, x);
}

// Long division, for quotients too large for two steps and for special values. x and y are not negative.
real rem_long(real x, real y) {
  if (x < y || x == 0.0 && y == 0.0) return x;
  if (!(x <= REAL_MAX && y > 0.0)) return NAN;
  int high, low;
  real r = frexp(x, &high), divisor = frexp(y, &low);
  real inverse = (1.0 + 4.0 * REAL_EPSILON) / divisor;
  int gap = high - low;
  do {
    int shift = min(gap, DOUBLE ? 46 : 17);
    r *= (real)(1L << shift);
    r = fma(-trunc(r * inverse), divisor, r);
    gap -= shift;
  } while (gap > 0);
  return ldexp(r, low);
}

// One step serves whenever it leaves less than y.
real rem_one(real x, real y) {
  real a = fabs(x), b = fabs(y);
  real r = fma(-trunc(a * ((1.0 + 4.0 * REAL_EPSILON) / b)), b, a);
  if (!(fabs(r) < b)) r = rem_long(a, b);
  if (r < 0.0) r += b;
  return r == 0.0 ? 0.0 : copysign(r, x);
}

realv real_rem(realv x, realv y) {
#if GPU && !DOUBLE && LANES == 4
  // Lane by lane needs fewer registers, and in f32 it takes a full GPU to keep its memory busy.
  return (realv)(rem_one(x.x, y.x), rem_one(x.y, y.y), rem_one(x.z, y.z), rem_one(x.w, y.w));
#else
  realv a = fabs(x), b = fabs(y);
  realv inverse = (1.0 + 4.0 * REAL_EPSILON) / b;
  realv r = rem_step_lanes(a, b, inverse);
  if (!every_lane(fabs(r) < b)) {
    r = rem_step_lanes(r, b, inverse);
    if (!every_lane(fabs(r) < b)) {
      real as[LANES], bs[LANES];
      store_lanes(a, 0, as);
      store_lanes(b, 0, bs);
#pragma unroll 1
      for (int k = 0; k < LANES; k++) as[k] = rem_long(as[k], bs[k]);
      r = load_lanes(0, as);
    }
  }
  r = select(r, r + b, r < 0.0);
  return as_realv(as_maskv(copysign(r, x)) & (r != 0.0));
#endif
}

realv real_mod(realv x, realv y) {
  realv r = real_rem(x, y);
  return select(r, r + y, (r != 0.0) & ((r < 0.0) ^ (y < 0.0)));
}

bool every_lane(maskv holds) {
#if LANES == 4
  return (holds.x & holds.y & holds.z & holds.w) != 0;
#else
  return all(holds);
#endif
}

// Drivers may miss 10^2 or gamma(5) by a bit. This rounds a result that is known to be whole.
realv whole_if_counts(realv result, realv x, realv y) {
  return select(result, rint(result), (x == rint(x)) & (y == rint(y)) & (y >= 0.0));
}

// PoCL's vector pow is wrong in f64, and its scalar one is right.
realv driver_pow(realv x, realv y) {
#if DOUBLE && (!GPU || defined(POCL_DEVICE_ADDRESS_BITS))
  real xs[LANES], ys[LANES];
  store_lanes(x, 0, xs);
  store_lanes(y, 0, ys);
  for (int k = 0; k < LANES; k++) xs[k] = pow(xs[k], ys[k]);
  return load_lanes(0, xs);
#else
  return pow(x, y);
#endif
}

// Multiplies high + low by y in the lanes that want it.
void wide_times(realv *high, realv *low, realv scaled_low, realv y, maskv wanted) {
  realv product = *high * y;
  *low = select(*low, fma(scaled_low, y, fma(*high, y, -product)), wanted);
  *high = select(*high, product, wanted);
}

// A small multiple of 1/2 is done by squaring and multiplying, in sums of two floats.
realv real_pow(realv x, realv y) {
  realv left = fabs(y), high = 1.0, low = 0.0;
  maskv done = (left <= 64.0) & (left + left == rint(left + left));
  if (!every_lane(~done)) {
    left = select((realv)(0.0), left, done);
    real bit = 1.0;
    while (!every_lane(left < bit + bit)) bit += bit;
    high = select(high, x, left >= bit);
    while (left = select(left, left - bit, left >= bit), bit > 1.0) {
      bit *= 0.5;
      wide_times(&high, &low, low + low, high, done);
      wide_times(&high, &low, low, x, left >= bit);
    }
    if (!every_lane(left == 0.0)) wide_times(&high, &low, low, sqrt(x), left != 0.0);
    maskv zero = (x == 0.0) & (y > 0.0);
    realv power = select(high + low, select(high, (realv)(0.0), left != 0.0), zero);
    if (!every_lane(y >= 0.0)) {
      realv inverse = 1.0 / high;
      power = select(power, fma(inverse, fma(-inverse, low, fma(-inverse, high, (realv)(1.0))), inverse), y < 0.0);
    }
    done &= zero | ((fabs(high) >= REAL_MIN / REAL_EPSILON * 16.0) & (fabs(high) <= REAL_MAX * REAL_EPSILON));
    high = power;
    if (every_lane(done)) return high;
  }
  return select(select(whole_if_counts(driver_pow(x, y), x, y), x * x, y == 2.0), high, done);
}

// PoCL's exp overflows a little early in f64.
realv real_exp(realv x) {
#if DOUBLE && (!GPU || defined(POCL_DEVICE_ADDRESS_BITS))
  maskv high = x > exp_limit();
  return exp(select(x, x - 1.0, high)) * select((realv)(1.0), (realv)(M_E), high);
#else
  return exp(x);
#endif
}

// NVIDIA's log2(8) is a bit short of 3. These are exact for whole powers of the base.
realv real_log2(realv x) {
  realv r = log2(x);
  return select(r, rint(r), (as_maskv(x) << (DOUBLE ? 12 : 9)) == (maskv)(0));
}

realv real_log10(realv x) {
  realv r = log10(x), n = rint(r);
  if (every_lane(fabs(r - n) > 128.0 * REAL_EPSILON)) return r;
  return select(r, n, (rint(exp10(n)) == x) & (fabs(r - n) <= 128.0 * REAL_EPSILON));
}

// OpenCL's sign drops NaN.
realv real_sign(realv x) {
  return select(select(fabs(x), (realv)(1.0), x > 0.0), (realv)(-1.0), x < 0.0);
}

// Exact for whole triples such as 5, 12, 13, which OpenCL's hypot need not be.
realv real_hypot(realv x, realv y) {
#if DOUBLE
  const real limit = 0x1p400, step = 0x1p600;
#else
  const real limit = 0x1p40f, step = 0x1p90f;
#endif
  realv a = fabs(x), b = fabs(y);
  realv large = select(a, b, a < b), small = select(b, a, a < b);
  if (every_lane((large <= limit) & (large >= 1.0 / limit))) return sqrt(fma(large, large, small * small));
  maskv over = large > limit, under = large < 1.0 / limit;
  realv before = select(select((realv)(1.0), (realv)(step), under), (realv)(1.0 / step), over);
  realv after = select(select((realv)(1.0), (realv)(step), over), (realv)(1.0 / step), under);
  large *= before;
  small *= before;
  return select(sqrt(fma(large, large, small * small)) * after, (realv)(INFINITY), (a > REAL_MAX) | (b > REAL_MAX));
}

// OpenCL's fmin and fmax drop NaN, and may give either zero. These pass NaN on and put -0 below +0.
realv real_minimum(realv x, realv y) {
  realv least = select(y, x, (x < y) | (x != x));
  return select(least, as_realv(as_maskv(x) | as_maskv(y)), x == y);
}

realv real_maximum(realv x, realv y) {
  realv greatest = select(y, x, (x > y) | (x != x));
  return select(greatest, as_realv(as_maskv(x) & as_maskv(y)), x == y);
}

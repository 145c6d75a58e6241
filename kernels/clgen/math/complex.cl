// Complex arithmetic and roots. Functions named for lanes take vectors; the rest take one element.
// The complex functions follow C99 Annex G, and have twins in kernels/maths.

cplxv make_cplxv(realv re, realv im) {
  cplxv z = {re, im};
  return z;
}

cplx make_cplx(real re, real im) {
  cplx z = {re, im};
  return z;
}

cplx times_i(cplx z) {
  return make_cplx(-z.im, z.re);
}

cplxv complex_mul_lanes(cplxv x, cplxv y) {
  return make_cplxv(x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re);
}

cplx complex_mul(cplx x, cplx y) {
  return make_cplx(x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re);
}

// x + y*i. A zero part of y leaves its part of x alone, sign included.
cplxv complex_join_lanes(cplxv x, cplxv y) {
  return make_cplxv(select(x.re - y.im, x.re, y.im == 0.0), select(x.im + y.re, x.im, y.re == 0.0));
}

cplxv complex_select_lanes(maskv cond, cplxv a, cplxv b) {
  return make_cplxv(select(b.re, a.re, cond), select(b.im, a.im, cond));
}

cplxv complex_fma_lanes(cplxv x, cplxv y, cplxv z) {
  return make_cplxv(fma(x.re, y.re, fma(-x.im, y.im, z.re)), fma(x.re, y.im, fma(x.im, y.re, z.im)));
}

cplx over_i(cplx z) {
  return make_cplx(z.im, -z.re);
}

cplx conjugate(cplx z) {
  return make_cplx(z.re, -z.im);
}

cplx swap_parts(cplx z) {
  return make_cplx(z.im, z.re);
}

cplx scale_parts(cplx z, real factor) {
  return make_cplx(z.re * factor, z.im * factor);
}

cplx shift_parts(cplx z, int exponent) {
  return exponent == 0 ? z : make_cplx(ldexp(z.re, exponent), ldexp(z.im, exponent));
}

cplx with_signs(cplx z, cplx signs) {
  return make_cplx(copysign(z.re, signs.re), copysign(z.im, signs.im));
}

real unit_sign(real x) {
  return copysign(1.0, x);
}

bool is_zero(cplx z) {
  return z.re == 0.0 && z.im == 0.0;
}

bool both_finite(cplx z) {
  return isfinite(z.re) && isfinite(z.im);
}

bool either_inf(cplx z) {
  return isinf(z.re) || isinf(z.im);
}

// NaN if either part is.
real larger_part(cplx z) {
  return fabs(z.re) > fabs(z.im) || isnan(z.re) ? fabs(z.re) : fabs(z.im);
}

// Infinite parts become 1 and others 0, with their signs.
cplx direction(cplx z) {
  return with_signs(make_cplx(isinf(z.re) ? 1.0 : 0.0, isinf(z.im) ? 1.0 : 0.0), z);
}

// The power of two to take out of z so that products of its size are safe.
int excess(cplx z) {
  const real limit = DOUBLE ? 0x1p100f : 0x1p20f;
  real size = larger_part(z);
  int exponent = 0;
  if (isfinite(size) && (size > limit || size < 1.0 / limit)) frexp(size, &exponent);
  return exponent;
}

// a*b + c*d, accurate even where they cancel.
real sum_of_products(real a, real b, real c, real d) {
  real product = c * d, low = fma(c, d, -product), sum = fma(a, b, product);
  return low == 0.0 ? sum : sum + low;
}

// The rounding error of sum = a + b.
real sum_error(real a, real b, real sum) {
  real from_b = sum - a;
  return (a - (sum - from_b)) + (b - from_b);
}

// x*x + y*y + c, accurate even where they cancel.
real squares_plus(real x, real y, real c) {
  real xx = x * x, xx_low = fma(x, x, -xx), yy = y * y, yy_low = fma(y, y, -yy);
  real first = xx + c, first_low = sum_error(xx, c, first), sum = first + yy;
  real pair = xx_low + yy_low, lows = pair + first_low;
  return (sum + lows) + (sum_error(first, yy, sum) + sum_error(xx_low, yy_low, pair) + sum_error(pair, first_low, lows));
}

cplx times_conjugate(cplx x, cplx y) {
  return make_cplx(sum_of_products(x.re, y.re, x.im, y.im), sum_of_products(x.im, y.re, -x.re, y.im));
}

cplx complex_div(cplx x, cplx y) {
  if (y.im == 0.0) return make_cplx(x.re / y.re, x.im / y.re);
  if (y.re == 0.0) return make_cplx(x.im / y.im, -x.re / y.im);
  if (either_inf(y) && both_finite(x)) return with_signs(make_cplx(0.0, 0.0), times_conjugate(x, direction(y)));
  if (either_inf(x) && both_finite(y)) return scale_parts(times_conjugate(direction(x), y), INFINITY);
  int up = excess(x), down = excess(y);
  y = shift_parts(y, -down);
  cplx product = times_conjugate(shift_parts(x, -up), y);
  real norm = sum_of_products(y.re, y.re, y.im, y.im);
  return shift_parts(make_cplx(product.re / norm, product.im / norm), up - down);
}

// A part that underflows keeps its sign, which decides the side of a cut.
cplx complex_recip(cplx z) {
  cplx w = complex_div(make_cplx(1.0, 0.0), z);
  return z.re == 0.0 || z.im == 0.0 ? w : with_signs(w, conjugate(z));
}

cplx complex_sign(cplx z) {
  if (is_zero(z)) return make_cplx(0.0, 0.0);
  if (isnan(z.re) || isnan(z.im)) return make_cplx(NAN, NAN);
  if (either_inf(z)) z = direction(z);
  z = shift_parts(z, -excess(z));
  real size = sqrt(fma(z.re, z.re, z.im * z.im));
  return make_cplx(z.re / size, z.im / size);
}

// Whether the magnitude of z might overflow, or lose bits by being subnormal. Scaling by
// 2^-6 or 2^54, which are both squares and cubes, cures that.
bool near_overflow(cplx z) {
  return larger_part(z) > REAL_MAX / 16.0;
}

bool near_underflow(cplx z) {
  return larger_part(z) < REAL_MIN * 16.0;
}

cplx in_range(cplx z) {
  return scale_parts(z, near_overflow(z) ? 0x1p-6f : near_underflow(z) ? 0x1p54f : 1.0);
}

cplx complex_sqrt(cplx z) {
  if (is_zero(z)) return make_cplx(0.0, z.im);
  if (isinf(z.im)) return make_cplx(INFINITY, z.im);
  cplx w = in_range(z);
  real after = near_overflow(z) ? 8.0 : near_underflow(z) ? 0x1p-27f : 1.0;
  real large = sqrt(0.5 * (fabs(w.re) + hypot(w.re, w.im))) * after;
  real small = fabs(z.im) / (2.0 * large);
  return z.re < 0.0 ? make_cplx(small, copysign(large, z.im)) : make_cplx(large, copysign(small, z.im));
}

// exp(i*angle)
cplx turn(real angle) {
  return make_cplx(cos(angle), sin(angle));
}

cplx complex_cbrt(cplx z) {
  if (z.im == 0.0 && z.re >= 0.0) return make_cplx(cbrt(fabs(z.re)), z.im);
  cplx w = in_range(z);
  real size = cbrt(hypot(w.re, w.im)) * (near_overflow(z) ? 4.0 : near_underflow(z) ? 0x1p-18f : 1.0);
  real angle = atan2(z.im, z.re);
  if (angle == 0.0 && isinf(size)) return make_cplx(size, angle);
  // The angle may have underflowed where the result does not.
  if (fabs(angle) < 1.0 / huge_size()) return make_cplx(size, z.im / (3.0 * size * size));
  return scale_parts(turn(angle / 3.0), size);
}

cplx whole_power(cplx x, int n) {
  cplx power = x;
  for (n--; n > 0; n /= 2) {
    if (n % 2 == 1) power = complex_mul(power, x);
    x = complex_mul(x, x);
  }
  return power;
}

cplx complex_pow(cplx x, cplx y) {
  const real max_whole = 100.0; // the largest exponent done by multiplying, which keeps small powers exact
  real n = y.re;
  if (y.im != 0.0) {
    if (is_zero(x) && n > 0.0) return make_cplx(0.0, 0.0);
  } else if (n == 0.0) {
    return make_cplx(1.0, 0.0);
  } else if (n == 1.0) {
    return x;
  } else if (n == 2.0) {
    return complex_mul(x, x);
  } else if (n == 0.5) {
    return complex_sqrt(x);
  } else if (x.im == 0.0 && (x.re >= 0.0 || n == trunc(n))) {
    real power = pow(x.re, n);
    return make_cplx(n > 0.0 && n == trunc(n) && x.re == trunc(x.re) ? rint(power) : power, 0.0);
  } else if (n == trunc(n) && fabs(n) <= max_whole) {
    cplx power = whole_power(x, (int)fabs(n));
    if (both_finite(power) && larger_part(power) >= REAL_MIN) return n < 0.0 ? complex_recip(power) : power;
  }
  cplx logarithm = complex_log(x);
  return complex_exp(y.im == 0.0 ? scale_parts(logarithm, n) : complex_mul(y, logarithm));
}

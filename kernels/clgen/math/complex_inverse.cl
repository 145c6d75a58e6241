// Inverses of the complex circular and hyperbolic functions.

// asin(z) or acos(z) by Kahan's formulas, but with an imaginary part that has the sign of z's.
// gap is 1 - |z.re|, which the caller may know better than z does.
cplx arc_with_gap(bool sine, cplx z, real gap) {
  real x = z.re, y = fabs(z.im);
  if (x == 0.0 && isnan(y)) return make_cplx(sine ? x : quarter_turn(), y);
  if (!(larger_part(z) < huge_size())) {
    return make_cplx(sine ? atan2(x, y) : atan2(y, x), copysign(log_abs(z) + ln_two(), z.im));
  }
  cplx inner = complex_sqrt(make_cplx(gap, y)), outer = complex_sqrt(make_cplx(1.0 + fabs(x), y));
  cplx below = x < 0.0 ? outer : inner, above = x < 0.0 ? inner : outer;
  real angle = sine ? atan2(x, below.re * above.re + below.im * above.im) : 2.0 * atan2(below.re, above.re);
  return make_cplx(angle, copysign(asinh(above.re * below.im + above.im * below.re), z.im));
}

real quarter_turn(void) {
  return 1.5707963267948966;
}

cplx arc(bool sine, cplx z) {
  return arc_with_gap(sine, z, 1.0 - fabs(z.re));
}

// arc of 1/z, without the rounding of 1/z near 1 or its overflow near 0.
cplx arc_of_recip(bool sine, cplx z) {
  real size = larger_part(z), extra = near_underflow(z) ? 54.0 * ln_two() : 0.0;
  cplx w = complex_recip(near_underflow(z) ? in_range(z) : z);
  if (is_zero(z)) w.im = z.im;
  real gap = 1.0 - fabs(w.re);
  if (size > 0.5 && size < 2.0) gap = squares_plus(z.re, z.im, -fabs(z.re)) / (z.re * z.re + z.im * z.im);
  w = arc_with_gap(sine, w, gap);
  return make_cplx(w.re, w.im + copysign(extra, w.im));
}

// Turns the cosine's arc into acosh.
cplx hyperbolic(cplx w) {
  return make_cplx(fabs(w.im), copysign(w.re, w.im));
}

// The signs of 1/z, which decide the side of a cut.
cplx recip_signs(cplx z) {
  return is_zero(z) ? z : complex_recip(z);
}

cplx complex_acsch(cplx z) {
  return with_signs(swap_parts(arc_of_recip(true, swap_parts(z))), recip_signs(z));
}

// The real part of both atanh and acoth of x + y*i, for x and y from 0 to huge_size.
real atanh_real(real x, real y) {
  if (x == 1.0 && y < 1.0 / huge_size()) return 0.5 * (ln_two() - log(y));
  return 0.25 * log1p(4.0 * x / ((1.0 - x) * (1.0 - x) + y * y));
}

cplx complex_atanh(cplx z) {
  real x = fabs(z.re), y = fabs(z.im);
  if (isnan(y) && (x == 0.0 || isinf(x))) return with_signs(make_cplx(0.0, y), z);
  if (either_inf(z)) return with_signs(make_cplx(0.0, quarter_turn()), z);
  if (larger_part(z) > huge_size()) return with_signs(make_cplx(complex_recip(z).re, quarter_turn()), z);
  return with_signs(make_cplx(atanh_real(x, y), 0.5 * atan2(2.0 * y, 0.0 - squares_plus(x, y, -1.0))), z);
}

cplx complex_acoth(cplx z) {
  if (either_inf(z) || larger_part(z) > huge_size()) return complex_recip(z);
  real x = fabs(z.re), y = fabs(z.im);
  return with_signs(make_cplx(atanh_real(x, y), 0.5 * atan2(2.0 * y, squares_plus(x, y, -1.0))), recip_signs(z));
}

cplx complex_acot(cplx z) {
  return with_signs(swap_parts(complex_acoth(swap_parts(z))), recip_signs(z));
}

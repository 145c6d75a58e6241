// Complex exponentials and logarithms.

// z * root^4 * factor, which may fit where the power alone does not.
cplx times_fourth(cplx z, real root, real factor) {
  return scale_parts(scale_parts(scale_parts(scale_parts(z, root * factor), root), root), root);
}

// z * exp(x) * factor, for a factor of 1 or 1/2.
cplx times_exp(cplx z, real x, real factor) {
  bool fits = x < exp_limit();
  real power = exp(fits ? x : 0.25 * x);
  return fits ? scale_parts(z, power * factor) : times_fourth(z, power, factor);
}

cplx complex_exp(cplx z) {
  if (z.im == 0.0) return make_cplx(times_exp(make_cplx(1.0, 0.0), z.re, 1.0).re, z.im);
  if (isinf(z.re) && !isfinite(z.im)) return z.re < 0.0 ? make_cplx(0.0, 0.0) : make_cplx(z.re, NAN);
  return times_exp(turn(z.im), z.re, 1.0);
}

// A base to the power z, given its logarithm as a sum, its power of z.re and the fourth root of that.
cplx base_power(cplx z, real logarithm, real logarithm_low, real size, real root) {
  if (z.im == 0.0) return make_cplx(z.re >= 0.0 && z.re == rint(z.re) ? rint(size) : size, z.im);
  real angle = z.im * logarithm;
  if (!isfinite(angle)) {
    if (!isinf(z.re)) return make_cplx(NAN, NAN);
    return z.re < 0.0 ? make_cplx(0.0, 0.0) : make_cplx(z.re, NAN);
  }
  cplx unit = complex_mul(turn(angle), turn(fma(z.im, logarithm, -angle) + z.im * logarithm_low));
  return isinf(size) ? times_fourth(unit, root, 1.0) : scale_parts(unit, size);
}

cplx complex_exp2(cplx z) {
  return base_power(z, ln_two(), DOUBLE ? 2.3190468138462996e-17 : -1.9046543e-09, exp2(z.re), exp2(0.25 * z.re));
}

cplx complex_exp10(cplx z) {
  return base_power(z, 2.302585092994046, DOUBLE ? -2.1707562233822494e-16 : -3.1975437e-08, exp10(z.re), exp10(0.25 * z.re));
}

cplx complex_expm1(cplx z) {
  if (z.im == 0.0) return make_cplx(expm1(z.re), z.im);
  cplx w = complex_exp(z);
  if (!(fabs(z.re) < 1.0)) return make_cplx(w.re - 1.0, w.im);
  real sine = sin(0.5 * z.im);
  return make_cplx(expm1(z.re) * cos(z.im) - 2.0 * sine * sine, w.im);
}

real log_abs(cplx z) {
  real size = larger_part(z);
  if (size > 0.5 && size < 2.0) return 0.5 * log1p(squares_plus(z.re, z.im, -1.0));
  cplx w = in_range(z);
  return log(hypot(w.re, w.im)) + ln_two() * (near_overflow(z) ? 6.0 : near_underflow(z) ? -54.0 : 0.0);
}

cplx complex_log(cplx z) {
  return make_cplx(log_abs(z), atan2(z.im, z.re));
}

cplx complex_log2(cplx z) {
  cplx w = scale_parts(complex_log(z), 1.4426950408889634);
  return make_cplx(z.im == 0.0 ? real_log2((realv)(fabs(z.re))).s0 : w.re, w.im);
}

cplx complex_log10(cplx z) {
  cplx w = scale_parts(complex_log(z), 0.4342944819032518);
  return make_cplx(z.im == 0.0 ? real_log10((realv)(fabs(z.re))).s0 : w.re, w.im);
}

cplx complex_log1p(cplx z) {
  if (z.im == 0.0 && z.re >= -1.0) return make_cplx(log1p(z.re), z.im);
  cplx w = make_cplx(1.0 + z.re, z.im);
  bool small = z.re > -0.5 && larger_part(z) < 2.0;
  return make_cplx(small ? 0.5 * log1p(squares_plus(z.re, z.im, 2.0 * z.re)) : log_abs(w), atan2(w.im, w.re));
}

// Complex circular and hyperbolic functions. The circular ones are these, turned by i.

real half_exp_abs(real x) {
  return times_exp(make_cplx(1.0, 0.0), fabs(x), 0.5).re;
}

cplx complex_sinh(cplx z) {
  if (z.im == 0.0) return make_cplx(fabs(z.re) > exp_limit() ? copysign(half_exp_abs(z.re), z.re) : sinh(z.re), z.im);
  if (!isfinite(z.im) && (z.re == 0.0 || isinf(z.re))) return make_cplx(z.re, NAN);
  cplx unit = turn(z.im);
  if (fabs(z.re) > one_sided()) return times_exp(make_cplx(unit.re * unit_sign(z.re), unit.im), fabs(z.re), 0.5);
  return make_cplx(sinh(z.re) * unit.re, cosh(z.re) * unit.im);
}

cplx complex_cosh(cplx z) {
  if (z.im == 0.0) return make_cplx(fabs(z.re) > exp_limit() ? half_exp_abs(z.re) : cosh(z.re), z.im * unit_sign(z.re));
  if (!isfinite(z.im) && z.re == 0.0) return make_cplx(NAN, 0.0);
  if (!isfinite(z.im) && isinf(z.re)) return make_cplx(INFINITY, NAN);
  cplx unit = turn(z.im);
  if (fabs(z.re) > one_sided()) return times_exp(make_cplx(unit.re, unit.im * unit_sign(z.re)), fabs(z.re), 0.5);
  return make_cplx(cosh(z.re) * unit.re, sinh(z.re) * unit.im);
}

// Kahan's formula.
cplx complex_tanh(cplx z) {
  if (z.im == 0.0) return make_cplx(fabs(z.re) > one_sided() ? unit_sign(z.re) : tanh(z.re), z.im);
  if (isinf(z.re) && !isfinite(z.im)) return make_cplx(unit_sign(z.re), 0.0);
  real t = tan(z.im), secant2 = fma(t, t, 1.0);
  if (z.re == 0.0) return make_cplx(z.re, t);
  if (fabs(z.re) > one_sided() && isfinite(z.im)) return make_cplx(unit_sign(z.re), 4.0 * t / secant2 * exp(-2.0 * fabs(z.re)));
  real s = sinh(z.re), divisor = fma(secant2 * s, s, 1.0);
  return make_cplx(secant2 * sqrt(fma(s, s, 1.0)) * s / divisor, t / divisor);
}

// sech(z) where cosh(z) is a single exponential, and might overflow.
cplx far_sech(cplx z) {
  return scale_parts(turn(-z.im * unit_sign(z.re)), 2.0 * exp(-fabs(z.re)));
}

cplx complex_sech(cplx z) {
  return fabs(z.re) > one_sided() ? far_sech(z) : complex_recip(complex_cosh(z));
}

cplx complex_csch(cplx z) {
  return fabs(z.re) > one_sided() ? scale_parts(far_sech(z), unit_sign(z.re)) : complex_recip(complex_sinh(z));
}

// Complex arithmetic. Functions named for lanes take vectors; the rest take one element.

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

real complex_abs(cplx z) {
  return hypot(z.re, z.im);
}

cplx complex_div(cplx x, cplx y) {
  real d = y.re * y.re + y.im * y.im;
  return make_cplx((x.re * y.re + x.im * y.im) / d, (x.im * y.re - x.re * y.im) / d);
}

cplx complex_exp(cplx z) {
  return make_cplx(exp(z.re) * cos(z.im), exp(z.re) * sin(z.im));
}

cplx complex_log(cplx z) {
  return make_cplx(log(complex_abs(z)), atan2(z.im, z.re));
}

cplx complex_pow(cplx x, cplx y) {
  if (y.re == 2.0 && y.im == 0.0) return complex_mul(x, x);
  return complex_exp(complex_mul(y, complex_log(x)));
}

cplx complex_sqrt(cplx z) {
  real r = complex_abs(z);
  return make_cplx(sqrt(0.5 * (r + z.re)), copysign(sqrt(0.5 * (r - z.re)), z.im));
}

cplx complex_cos(cplx z) {
  return make_cplx(cos(z.re) * cosh(z.im), -sin(z.re) * sinh(z.im));
}

cplx complex_tanh(cplx z) {
  return complex_div(make_cplx(tanh(z.re), tan(z.im)), make_cplx(1.0, tanh(z.re) * tan(z.im)));
}

// Real circular and hyperbolic functions on vectors.

realv driver_circular(char which, realv x) {
  return which == 's' ? sin(x) : which == 'c' ? cos(x) : tan(x);
}

// PoCL's vector sin, cos and tan choose one method for all lanes, and in f32 the method for huge
// angles is wrong for small ones. So huge angles and the rest go in separate calls.
realv circular(char which, realv x) {
#if GPU && !defined(POCL_DEVICE_ADDRESS_BITS)
  return driver_circular(which, x);
#elif !defined(POCL_DEVICE_ADDRESS_BITS)
  // Mesa takes seconds to compile each copy of these functions, so the lanes share one.
  real xs[LANES];
  store_lanes(x, 0, xs);
#pragma unroll 1
  for (int k = 0; k < LANES; k++) xs[k] = which == 's' ? sin(xs[k]) : which == 'c' ? cos(xs[k]) : tan(xs[k]);
  return load_lanes(0, xs);
#else
  const real limit = 0x1p23f;
  maskv small = fabs(x) < limit;
  realv result = driver_circular(which, select((realv)(0.0), x, small));
  if (every_lane(small)) return result;
  return select(driver_circular(which, select(x, (realv)(limit), small)), result, small);
#endif
}

realv real_sin(realv x) {
  return circular('s', x);
}

realv real_cos(realv x) {
  return circular('c', x);
}

realv real_tan(realv x) {
  return circular('t', x);
}

// In f64 this is t / (t + 2) with t = expm1(2|x|), which needs one division and no branch.
realv real_tanh(realv x) {
#if DOUBLE
  const real flat = 20.0, rounder = 0x1.8p52 + 1023.0; // adding it leaves a biased exponent in the low bits
  realv a = fabs(x);
  a = select(a, (realv)(flat), a > flat);
  realv biased = fma(a, (realv)(2.8853900817779268), (realv)(rounder));
  realv n = biased - rounder, power = as_realv(as_maskv(biased) << 52);
  // h is half of 2a - n*ln(2), and p is half of expm1(2h).
  realv h = fma(n, (realv)(-0.34657359027997264), a);
  h = fma(n, (realv)(-1.1595234069231498e-17), h);
  realv p = (realv)(2.510038319586702e-08 * 1024.0);
  p = fma(p, h, (realv)(2.7620085455018414e-07 * 512.0));
  p = fma(p, h, (realv)(2.7557268464831627e-06 * 256.0));
  p = fma(p, h, (realv)(2.4801521302241082e-05 * 128.0));
  p = fma(p, h, (realv)(0.00019841269863050506 * 64.0));
  p = fma(p, h, (realv)(0.001388888891720967 * 32.0));
  p = fma(p, h, (realv)(0.008333333333330063 * 16.0));
  p = fma(p, h, (realv)(0.041666666666624136 * 8.0));
  p = fma(p, h, (realv)(0.16666666666666669 * 4.0));
  p = fma(p, h, (realv)(0.5000000000000001 * 2.0));
  p = fma(p, h * h, h);
  realv halved = fma(p, power, fma(power, (realv)(0.5), (realv)(-0.5)));
  return copysign(halved / (halved + 1.0), x);
#elif defined(__NV_CL_C_VERSION)
  // The driver's takes a branch for each lane. NVIDIA bounds both instructions here by 2 ULP.
  real xs[LANES];
  store_lanes(x, 0, xs);
#pragma unroll
  for (int k = 0; k < LANES; k++) {
    real v = xs[k], s = v * v, grown, inverse;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(grown) : "f"(fabs(v) * 2.8853900817779268));
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(grown + 1.0));
    real p = fma(fma(fma(0.01564048044383526, s, -0.05223110690712929), s, 0.13313521444797516), s, -0.33332622051239014);
    xs[k] = copysign(s < 0.36 ? fma(p * s, v, v) : fma(inverse, -2.0, 1.0), v);
  }
  return load_lanes(0, xs);
#elif GPU && !defined(POCL_DEVICE_ADDRESS_BITS)
  return tanh(x);
#else
  // PoCL's stops one bit short of 1.
  return select(tanh(x), copysign((realv)(1.0), x), fabs(x) > one_sided());
#endif
}

// Past this, exp(-x) is lost beside exp(x).
real one_sided(void) {
  return DOUBLE ? 22.0 : 10.0;
}

// Beside a number above this, 1 is lost; beside 1, so is its reciprocal.
real huge_size(void) {
  return 4.0 / REAL_EPSILON;
}

// A little short of where exp overflows.
real exp_limit(void) {
  return DOUBLE ? 709.0 : 88.0;
}

// PoCL's cosh and sinh give NaN just short of overflow.
realv real_cosh(realv x) {
  maskv high = fabs(x) > exp_limit();
  realv power = exp(select(fabs(x), 0.5 * fabs(x), high));
  return select(0.5 * power + 0.5 / power, 0.5 * power * power, high);
}

realv real_sinh(realv x) {
  maskv usual = fabs(x) <= exp_limit();
  realv result = sinh(x);
  return every_lane(usual) ? result : select(copysign(real_cosh(x), x), result, usual);
}

// cosh and sinh overflow before their reciprocals reach 0.
realv real_sech(realv x) {
  realv small = exp(-fabs(x));
  return 2.0 * small / fma(small, small, (realv)(1.0));
}

realv real_csch(realv x) {
  return select(1.0 / sinh(x), copysign(2.0 * exp(-fabs(x)), x), fabs(x) > one_sided());
}

// The inverses below avoid 1/x where its rounding would be magnified or it would overflow.

realv tangent_of_secant(realv x) {
  return select(sqrt(fma(x, x, (realv)(-1.0))), fabs(x), fabs(x) > huge_size());
}

realv real_asec(realv x) {
  return atan2(tangent_of_secant(x), copysign((realv)(1.0), x));
}

realv real_acsc(realv x) {
  return atan2(copysign((realv)(1.0), x), tangent_of_secant(x));
}

realv real_acoth(realv x) {
  return copysign(0.5 * log1p(2.0 / (fabs(x) - 1.0)), x);
}

realv real_asech(realv x) {
  realv usual = log1p((1.0 - x + sqrt(fma(-x, x, (realv)(1.0)))) / x);
  return select(usual, ln_two() - log(x), x < 1.0 / huge_size());
}

realv real_acsch(realv x) {
  return select(asinh(1.0 / x), copysign(ln_two() - log(fabs(x)), x), fabs(x) < 1.0 / huge_size());
}

real ln_two(void) {
  return 0.6931471805599453;
}

// At angle 0, an infinite r stays real.
cplxv polar_lanes(realv r, realv angle) {
  realv sine = real_sin(angle);
  return make_cplxv(r * real_cos(angle), select(r * sine, sine, (angle == 0.0) & !(fabs(r) <= REAL_MAX)));
}

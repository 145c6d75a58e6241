// Real and integer arithmetic on vectors.

// A divisor of 0 or -1 could trap, and leaves the same remainder as 1 does.
longv integer_rem(longv x, longv y) {
  return x % select(y, (longv)(1), (y == 0L) | (y == -1L));
}

longv integer_mod(longv x, longv y) {
  longv r = integer_rem(x, y);
  return r + (y & (r != 0L) & ((r ^ y) < 0L));
}

realv real_rem(realv x, realv y) {
  realv r = fmod(x, y);
  return select(r, (realv)(0.0), (r == 0.0) | ((x == 0.0) & (y == 0.0)));
}

realv real_mod(realv x, realv y) {
  realv r = real_rem(x, y);
  return select(r, r + y, (r != 0.0) & ((r < 0.0) ^ (y < 0.0)));
}

realv real_pow(realv x, realv y) {
  return select(pow(x, y), x * x, y == 2.0);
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

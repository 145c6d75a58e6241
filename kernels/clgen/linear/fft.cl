// What fft_binary.cl and fft_mixed.cl share.

#define INLINE __attribute__((always_inline))

INLINE element times(element a, element b) {
  return (element)(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x));
}

INLINE element quarter_turned(element z) { return (element)(z.y, -z.x); }

// clockwise is exp(-i*pi * (quarters/2 + half_turns)).
INLINE element clockwise(long quarters, real half_turns) {
  element w = (element)(cospi(half_turns), -sinpi(half_turns));
  if (quarters & 1) w = quarter_turned(w);
  return quarters & 2 ? -w : w;
}

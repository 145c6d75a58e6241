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

INLINE element real_element(global const element *src, long at) { return (element)(((global const real *)src)[at], (real)0); }

// put_in_half stores result k of a line, if that is in the half that is kept; see ir.Transform.
INLINE void put_in_half(global element *dst, long line, long k, long length, element z) {
  if (2 * k <= length) dst[line * (length / 2 + 1) + k] = (element)(z.x, k == 0 || 2 * k == length ? 0 : z.y) + 0;
}

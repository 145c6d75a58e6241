// A work-item sums EACH results of a convolution, GROUP apart; see ir.Convolution.
// A launch adds the taps from done up to until.

element multiply_add(element a, element b, element sum) {
#if WHOLE
  return a * b + sum;
#elif COMPLEX
  return fma(a.yy, (element)(-b.y, b.x), fma(a.xx, b, sum));
#else
  return fma(a, b, sum);
#endif
}

kernel void linear(long first, global element *restrict dst, global const element *restrict signal, global const element *restrict filter,
                   long done, long until, long length, long offset, long count) {
  long index = (first + get_group_id(0)) * (GROUP * EACH) + get_local_id(0);
  long position = offset + index, reach = (EACH - 1) * GROUP;

  if (position >= until - 1 && position + reach - done < length && index + reach < count) {
    element sums[EACH];
#pragma unroll
    for (int i = 0; i < EACH; i++) sums[i] = 0;
    for (long tap = done; tap < until; tap++) {
      element weight = filter[tap];
      global const element *from = signal + (position - tap);
#pragma unroll
      for (int i = 0; i < EACH; i++) sums[i] = multiply_add(weight, from[i * GROUP], sums[i]);
    }
#pragma unroll
    for (int i = 0; i < EACH; i++) dst[index + i * GROUP] = done ? dst[index + i * GROUP] + sums[i] : sums[i];
    return;
  }

  // Near an end, each result has its own range of taps.
  for (long end = min(index + reach + 1, count); index < end; index += GROUP, position += GROUP) {
    element sum = 0;
    for (long tap = max(position - length + 1, done); tap < min(until, position + 1); tap++) {
      sum = multiply_add(filter[tap], signal[position - tap], sum);
    }
    dst[index] = done ? dst[index] + sum : sum;
  }
}

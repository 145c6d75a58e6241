// One pass of an FFT of any smooth length; see ir.FFTPass. A group takes 1 << width_bits columns, and
// transforms them in local memory, a level at a time. levels has their sizes, a byte each.

// root is exp(-2i*pi * steps / period). Whole quarter turns are taken out exactly, in integers.
INLINE element root(long steps, long period) {
  int quarters = (float)steps * (4 / (float)period) + 0.5f;
  return clockwise(quarters, (real)(4 * steps - quarters * period) / (real)(2 * period));
}

// odd_root is exp(2i*pi * steps / size), correctly rounded.
INLINE element odd_root(int steps, int size) {
  element w;
  switch (size * 10 + min(steps, size - steps)) {
  case 31: w = (element)(LITERAL(-0.5), LITERAL(0.86602540378443864676)); break;
  case 51: w = (element)(LITERAL(0.30901699437494742410), LITERAL(0.95105651629515357212)); break;
  case 52: w = (element)(LITERAL(-0.80901699437494742410), LITERAL(0.58778525229247312917)); break;
  case 71: w = (element)(LITERAL(0.62348980185873353053), LITERAL(0.78183148246802980871)); break;
  case 72: w = (element)(LITERAL(-0.22252093395631440429), LITERAL(0.97492791218182360702)); break;
  default: w = (element)(LITERAL(-0.90096886790241912624), LITERAL(0.43388373911755812048));
  }
  return steps > size / 2 ? (element)(w.x, -w.y) : w;
}

// butterfly transforms v. Callers give size as a constant, and every loop has fixed bounds, so that v
// stays in registers.
INLINE void butterfly(element *v, int size) {
  element sums[3], differences[3], first = v[0];
#pragma unroll
  for (int j = 0; j < 3; j++) {
    if (2 * j + 2 < size) sums[j] = v[j + 1] + v[size - 1 - j], differences[j] = quarter_turned(v[j + 1] - v[size - 1 - j]);
  }
  if (size == 2) {
    v[0] = first + v[1], v[1] = first - v[1];
  } else if (size == 4) {
    element sum = first + v[2], difference = first - v[2];
    v[0] = sum + sums[0], v[1] = difference + differences[0], v[2] = sum - sums[0], v[3] = difference - differences[0];
  } else {
#pragma unroll
    for (int k = 1; k <= 3; k++) {
      element even = first, odd = 0;
#pragma unroll
      for (int j = 0; j < 3; j++) {
        element w = odd_root((j + 1) * k % size, size);
        if (j < size / 2) even = fma(w.xx, sums[j], even), odd = fma(w.yy, differences[j], odd);
      }
      if (k <= size / 2) v[0] += sums[k - 1], v[k] = even + odd, v[size - k] = even - odd;
    }
  }
}

// level splits each run of size * gap rows into transforms of gap rows.
INLINE void level(int size, uint gap, uint radix, int width_bits, local element *tile, local const element *roots) {
  uint pitch = (1 << width_bits) + 1, runs = radix / (size * gap);
  for (uint item = get_local_id(0); item < runs * gap << width_bits; item += GROUP) {
    uint run = (item >> width_bits) / gap, row = (item >> width_bits) - run * gap;
    local element *at = tile + (run * size * gap + row) * pitch + (item & (pitch - 2));
    element v[7];
#pragma unroll
    for (int i = 0; i < 7; i++) {
      if (i < size) v[i] = at[i * gap * pitch];
    }
    butterfly(v, size);
#pragma unroll
    for (int i = 0; i < 7; i++) {
      if (i < size) at[i * gap * pitch] = i > 0 && gap > 1 ? times(v[i], roots[i * row * runs]) : v[i];
    }
  }
}

// share gives an item its column and row, in the order that makes neighbours of them in memory,
// where a column's elements are so far apart.
INLINE uint2 share(uint item, long apart, uint radix, int width_bits) {
  return apart == 1 ? (uint2)(item / radix, item % radix) : (uint2)(item & ((1 << width_bits) - 1), item >> width_bits);
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void linear(long first, global element *restrict dst, global const element *restrict src,
            long columns, long length, long done, long rows, long levels, long column_bits, long inverse, long real_in, long half_out) {
  local element tile[TILE + 256], roots[256]; // a spare column spreads each of the others over the banks
  local long sources[WIDEST], targets[WIDEST], phases[WIDEST];
  local uchar result_rows[256];
  uint radix = rows, width_bits = column_bits, pitch = (1 << width_bits) + 1;
  long span = length / radix, first_column = (first + get_group_id(0)) << width_bits;
  uint width = min(columns - first_column, 1L << width_bits);

  for (uint i = get_local_id(0); i < width; i += GROUP) {
    long column = first_column + i, phase = column % done;
    sources[i] = column + column / span * (length - span);
    targets[i] = half_out ? column / span : (column - phase) * radix + phase; // the line, or the first result's place
    phases[i] = phase;
  }
  for (uint i = get_local_id(0); i < radix; i += GROUP) {
    uint row = 0, gap = radix, digits = i;
    for (long sizes = levels; sizes; sizes >>= 8) {
      uint size = (uchar)sizes;
      gap /= size;
      row += digits % size * gap;
      digits /= size;
    }
    result_rows[i] = row;
    roots[i] = root(i, radix);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // Swapping the parts on both sides makes the transform its inverse.
  for (uint item = get_local_id(0); item < radix << width_bits; item += GROUP) {
    uint2 own = share(item, span, radix, width_bits);
    element z = 0;
    if (own.x < width) {
      long at = sources[own.x] + own.y * span;
      z = real_in ? real_element(src, at) : src[at];
      if (done > 1) z = times(z, root(phases[own.x] * own.y, done * radix));
    }
    tile[own.y * pitch + own.x] = inverse && done == 1 ? z.yx : z;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  uint gap = radix;
  for (long sizes = levels; sizes; sizes >>= 8) {
    gap /= (uchar)sizes;
    switch ((uchar)sizes) {
    case 2: level(2, gap, radix, width_bits, tile, roots); break;
    case 3: level(3, gap, radix, width_bits, tile, roots); break;
    case 4: level(4, gap, radix, width_bits, tile, roots); break;
    case 5: level(5, gap, radix, width_bits, tile, roots); break;
    default: level(7, gap, radix, width_bits, tile, roots);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  for (uint item = get_local_id(0); item < radix << width_bits; item += GROUP) {
    uint2 own = share(item, done, radix, width_bits);
    element z = tile[result_rows[own.y] * pitch + own.x];
    if (inverse && done == span) z = z.yx / (real)length;
    if (own.x >= width) continue;
    if (half_out) put_in_half(dst, targets[own.x], phases[own.x] + own.y * done, length, z);
    else dst[targets[own.x] + own.y * done] = z + 0; // which turns -0 into 0
  }
}

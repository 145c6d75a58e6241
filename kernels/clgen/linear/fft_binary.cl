// One pass of an FFT of a power of two; see ir.FFTPass. A group takes TILE elements as columns of up to
// 256. It transforms them as up to 16 by 16, in registers, with one exchange through local memory.

#define TILE (1 << TILE_BITS)

typedef struct {
  long first_column, columns;
  int span_bits, done_bits, bits, column_bits, second_bits;
  bool swap_in, swap_out; // swapping the parts on both sides makes the transform its inverse
  bool real_in, half_out;
  real scale;
} pass;

// root is exp(-2i*pi * steps / 2^bits). Whole quarter turns are taken out exactly, in integers.
INLINE element root(long steps, int bits) {
  long quarters = (4 * steps + (1L << bits >> 1)) >> bits;
  real half_turns = (real)(4 * steps - (quarters << bits)) / (real)(2L << bits);
  return clockwise(quarters, half_turns);
}

// turn multiplies by root(steps, 4), for steps below 8.
INLINE element turn(element z, int steps) {
  const real near = LITERAL(0.92387953251128675613), mid = LITERAL(0.70710678118654752440), far = LITERAL(0.38268343236508977173);
  if (steps & 4) z = quarter_turned(z);
  switch (steps & 3) {
  case 1: return times(z, (element)(near, -far));
  case 2: return (element)(z.x + z.y, z.y - z.x) * mid;
  case 3: return times(z, (element)(far, -near));
  }
  return z;
}

INLINE int reversed(int i, int bits) {
  return ((i & 1) << 3 | (i & 2) << 1 | (i & 4) >> 1 | (i & 8) >> 3) >> (4 - bits);
}

// transform leaves result reversed(i, bits) in v[i]. Callers give bits as a constant, and every loop
// has fixed bounds, so that v stays in registers.
INLINE void transform(element *v, int bits) {
#pragma unroll
  for (int level = 3; level >= 0; level--) {
#pragma unroll
    for (int i = 0; i < 16; i++) {
      int gap = 1 << level;
      if (level < bits && i < 1 << bits && !(i & gap)) {
        element difference = v[i] - v[i | gap];
        v[i] += v[i | gap];
        v[i | gap] = turn(difference, (i & (gap - 1)) << (3 - level));
      }
    }
  }
}

// place is the position of element r of a column, whose low bits count neighbours in memory.
INLINE long place(long column, int r, int low, int bits) {
  return ((column >> low << bits) + r << low) + (column & ((1L << low) - 1));
}

// share gives an item its column and row, in the order that makes neighbours of them in memory.
INLINE int2 share(int item, int low, int row_bits) {
  return (int2)((item >> (low + row_bits) << low) | (item & ((1 << low) - 1)), (item >> low) & ((1 << row_bits) - 1));
}

// slot is a place in the tile. Mixing the rows into the column spreads each of them over the banks.
INLINE int slot(pass p, int column, int first_row, int second_row) {
  int mixed = column ^ ((first_row ^ second_row) & ((1 << p.column_bits) - 1));
  return ((first_row << p.second_bits) + second_row << p.column_bits) + mixed;
}

INLINE void first_half(pass p, int bits, global const element *src, local element *tile, local const element *outer, local const element *inner) {
  for (int item = get_local_id(0); item < TILE >> bits; item += GROUP) {
    int2 own = share(item, min(p.span_bits, p.column_bits), p.second_bits);
    long column = p.first_column + own.x;
    if (column >= p.columns) continue;
    long from = place(column, own.y, p.span_bits, p.bits), stride = 1L << (p.span_bits + p.second_bits);
    element v[16];
    if (p.real_in) {
#pragma unroll
      for (int i = 0; i < 16; i++) {
        if (i < 1 << bits) v[i] = real_element(src, from + i * stride);
      }
    } else {
#pragma unroll
      for (int i = 0; i < 16; i++) {
        if (i < 1 << bits) v[i] = src[from + i * stride];
      }
    }
    if (bits == 4 && p.done_bits > 0) {
      element shared = root((column & ((1L << p.done_bits) - 1)) * own.y, p.done_bits + 8);
      v[0] = times(v[0], shared);
#pragma unroll
      for (int i = 1; i < 16; i++) v[i] = times(v[i], times(shared, outer[i * (TILE >> 8) + own.x]));
    } else if (p.swap_in) {
#pragma unroll
      for (int i = 0; i < 16; i++) {
        if (i < 1 << bits) v[i] = v[i].yx;
      }
    }
    transform(v, bits);
#pragma unroll
    for (int i = 0; i < 16; i++) {
      int row = reversed(i, bits);
      if (bits == 4 && i > 0 && p.second_bits > 0) v[i] = times(v[i], inner[row * 16 + own.y]);
      if (i < 1 << bits) tile[slot(p, own.x, row, own.y)] = v[i];
    }
  }
}

INLINE void second_half(pass p, int bits, global element *dst, local const element *tile) {
  int first_bits = p.bits - bits;
  for (int item = get_local_id(0); item < TILE >> bits; item += GROUP) {
    int2 own = share(item, min(p.done_bits, p.column_bits), first_bits);
    long column = p.first_column + own.x;
    if (column >= p.columns) continue;
    element v[16];
#pragma unroll
    for (int i = 0; i < 16; i++) {
      if (i < 1 << bits) v[i] = tile[slot(p, own.x, own.y, i)];
    }
    transform(v, bits);
    long at = place(column, own.y, p.done_bits, p.bits), stride = 1L << (p.done_bits + first_bits);
    if (p.half_out) {
      long length = 1L << (p.done_bits + p.bits);
#pragma unroll
      for (int i = 0; i < 16; i++) {
        int row = reversed(i, bits);
        if (i < 1 << bits && 2 * row <= 1 << bits) put_in_half(dst, column >> p.done_bits, (at & (length - 1)) + row * stride, length, v[i]);
      }
      continue;
    }
    global element *to = dst + at;
#pragma unroll
    for (int i = 0; i < 16; i++) {
      // Adding 0 turns -0 into 0.
      if (i < 1 << bits) to[reversed(i, bits) * stride] = fma(p.swap_out ? v[i].yx : v[i], (element)(p.scale), (element)(0));
    }
  }
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void linear(long first, global element *restrict dst, global const element *restrict src,
            long columns, long length_bits, long done_bits, long bits, long inverse, long real_in, long half_out) {
  local element tile[TILE], outer[TILE / 16], inner[256];
  pass p;
  p.span_bits = length_bits - bits;
  p.done_bits = done_bits;
  p.bits = bits;
  p.column_bits = TILE_BITS - bits;
  p.second_bits = max(p.bits - 4, 0);
  p.first_column = (first + get_group_id(0)) << p.column_bits;
  p.columns = columns;
  p.swap_in = inverse && done_bits == 0;
  p.swap_out = inverse && done_bits + bits == length_bits;
  p.real_in = real_in, p.half_out = half_out;
  p.scale = p.swap_out ? 1 / (real)(1L << length_bits) : 1;

  for (int i = get_local_id(0); i < TILE / 16 && p.done_bits > 0; i += GROUP) {
    long column = p.first_column + i % (TILE >> 8);
    outer[i] = root((column & ((1L << p.done_bits) - 1)) * (i / (TILE >> 8)), p.done_bits + 4);
  }
  for (int i = get_local_id(0); i < 256 && p.second_bits > 0; i += GROUP) {
    inner[i] = root((i >> 4) * (i & 15), p.bits);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  switch (p.bits) {
  case 1: first_half(p, 1, src, tile, outer, inner); break;
  case 2: first_half(p, 2, src, tile, outer, inner); break;
  case 3: first_half(p, 3, src, tile, outer, inner); break;
  default: first_half(p, 4, src, tile, outer, inner);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  switch (p.second_bits) {
  case 0: second_half(p, 0, dst, tile); break;
  case 1: second_half(p, 1, dst, tile); break;
  case 2: second_half(p, 2, dst, tile); break;
  case 3: second_half(p, 3, dst, tile); break;
  default: second_half(p, 4, dst, tile);
  }
}

// A square of SIDE by SIDE work-items makes one tile of a product; see ir.MatrixProduct. Each item
// keeps QUADS by QUADS blocks of 4 by 4 sums in registers. The operands pass through local memory
// DEPTH terms at a time, and the next terms are fetched while those are multiplied.
// A launch adds the terms of each run from done up to until.

#define TILE (SIDE * QUADS * 4)
#define FETCHES (TILE * DEPTH / GROUP)
// A spare vector in each row spreads the transposing writes over the banks.
#define ROW (TILE / 4 + 1)

#if WHOLE
#define multiply_add(a, b, c) ((a) * (b) + (c))
#else
#define multiply_add fma
#endif

// Neighbouring work-items fetch neighbours in memory: along the terms if ALONG is 1, and else across them.
#define TERM_OF(i, ALONG) (int)(ALONG ? (i) % DEPTH : (i) / TILE)
#define LINE_OF(i, ALONG) (int)(ALONG ? (i) / DEPTH : (i) % TILE)

// Sizes count real numbers, and strides whole elements. As real numbers, a row of a complex left operand
// alternates x and y, which multiply a row of the right operand and i times that row.
#define PARTS (COMPLEX + 1)

real left_at(global const real *left, int row, int term, long row_stride, long term_stride, long conjugated) {
  const real x = left[PARTS * (row * row_stride + term / PARTS * term_stride) + term % PARTS];
  return COMPLEX && (term & conjugated) ? -x : x;
}

real right_at(global const real *right, int term, int column, long term_stride, long column_stride, long conjugated) {
  const int imaginary = (term ^ column) % PARTS;
  const real x = right[PARTS * (term / PARTS * term_stride + column / PARTS * column_stride) + imaginary];
  return imaginary & (term ^ conjugated) ? -x : x;
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void linear(long first, global real *restrict dst, global const real *restrict left, global const real *restrict right,
            long done, long until, long rows, long inner, long columns, long run, long subtracts, long lower,
            MATRICES(dst), MATRICES(left), MATRICES(right), long left_conjugated, long right_conjugated) {
  local real4 lefts[DEPTH * ROW], rights[DEPTH * ROW];
  long across = (columns + TILE - 1) / TILE, down = (rows + TILE - 1) / TILE, parts = (inner + run - 1) / run;
  long group = first + get_group_id(0), band = group / across, product = band / down, matrix = product / parts;
  long tile_left = (group - band * across) * TILE, tile_top = (band - product * down) * TILE;
  long start = (product - matrix * parts) * run + done, terms = min(until - done, inner - start);
  if (lower && tile_left / PARTS >= tile_top + TILE) terms = 0;
  int height = terms > 0 ? min(rows - tile_top, (long)TILE) : 0, width = min(columns - tile_left, (long)TILE);
  uint item = get_local_id(0), x = item % SIDE, y = item / SIDE;
  left += PARTS * POSITION(left, matrix, tile_top, start / PARTS);
  right += PARTS * POSITION(right, matrix, start / PARTS, tile_left / PARTS);
  dst += PARTS * POSITION(dst, product, tile_top, 0) + tile_left;

  real4 sums[QUADS * 4][QUADS];
#pragma unroll
  for (int i = 0; i < QUADS * 4 * QUADS; i++) sums[i / QUADS][i % QUADS] = 0;

  // A round fetches its own terms and multiplies those of the round before. Past the last term both
  // operands are 0, so padding never meets an infinity.
  for (long remaining = terms; terms > 0 && remaining > -DEPTH; remaining -= DEPTH) {
    int depth = min(remaining, (long)DEPTH);
    real next_left[FETCHES], next_right[FETCHES];
#pragma unroll
    for (int f = 0; f < FETCHES; f++) {
      uint i = item + f * GROUP;
      int row = LINE_OF(i, LEFT_ALONG), left_term = TERM_OF(i, LEFT_ALONG);
      int column = LINE_OF(i, RIGHT_ALONG), right_term = TERM_OF(i, RIGHT_ALONG);
      next_left[f] = row < height && left_term < depth ? left_at(left, row, left_term, left_rows, left_columns, left_conjugated) : 0;
      next_right[f] = column < width && right_term < depth ? right_at(right, right_term, column, right_rows, right_columns, right_conjugated) : 0;
    }
    left += DEPTH * left_columns;
    right += DEPTH * right_rows;

    if (remaining < terms) {
#pragma unroll
      for (int term = 0; term < DEPTH; term++) {
#pragma unroll
        for (int i = 0; i < QUADS; i++) {
          real4 a = lefts[term * ROW + i * SIDE + y];
#pragma unroll
          for (int j = 0; j < QUADS; j++) {
            real4 b = rights[term * ROW + j * SIDE + x];
            sums[4 * i][j] = multiply_add(a.xxxx, b, sums[4 * i][j]);
            sums[4 * i + 1][j] = multiply_add(a.yyyy, b, sums[4 * i + 1][j]);
            sums[4 * i + 2][j] = multiply_add(a.zzzz, b, sums[4 * i + 2][j]);
            sums[4 * i + 3][j] = multiply_add(a.wwww, b, sums[4 * i + 3][j]);
          }
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int f = 0; f < FETCHES; f++) {
      uint i = item + f * GROUP;
      ((local real *)lefts)[TERM_OF(i, LEFT_ALONG) * ROW * 4 + LINE_OF(i, LEFT_ALONG)] = next_left[f];
      ((local real *)rights)[TERM_OF(i, RIGHT_ALONG) * ROW * 4 + LINE_OF(i, RIGHT_ALONG)] = next_right[f];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  // All that dst holds is read before any is written, so that the reads overlap.
#pragma unroll
  for (int writes = 0; writes < 2; writes++) {
    if (!writes && !done && !subtracts) continue;
#pragma unroll
    for (int i = 0; i < QUADS * 4; i++) {
#pragma unroll
      for (int j = 0; j < QUADS; j++) {
        int row = (i / 4 * SIDE + y) * 4 + i % 4, column = (j * SIDE + x) * 4;
        int room = row < height ? width - column : 0;
        global real *to = dst + PARTS * row * dst_rows + column;
        if (writes) {
          if (room > 0) to[0] = sums[i][j].x;
          if (room > 1) to[1] = sums[i][j].y;
          if (room > 2) to[2] = sums[i][j].z;
          if (room > 3) to[3] = sums[i][j].w;
        } else {
          real4 old = (real4)(room > 0 ? to[0] : 0, room > 1 ? to[1] : 0, room > 2 ? to[2] : 0, room > 3 ? to[3] : 0);
          sums[i][j] = subtracts ? old - sums[i][j] : old + sums[i][j];
        }
      }
    }
  }
}

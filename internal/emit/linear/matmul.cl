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

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void linear(long first, global real *restrict dst, global const real *restrict left, global const real *restrict right,
            long done, long until, long rows, long inner, long columns, long left_step, long right_step, long run) {
  local real4 lefts[DEPTH * ROW], rights[DEPTH * ROW];
  long across = (columns + TILE - 1) / TILE, down = (rows + TILE - 1) / TILE, parts = (inner + run - 1) / run;
  long group = first + get_group_id(0), band = group / across, product = band / down, matrix = product / parts;
  long tile_left = (group - band * across) * TILE, tile_top = (band - product * down) * TILE;
  long start = (product - matrix * parts) * run + done, terms = min(until - done, inner - start);
  int height = min(rows - tile_top, (long)TILE), width = min(columns - tile_left, (long)TILE);
  uint item = get_local_id(0), x = item % SIDE, y = item / SIDE;
  left += matrix * left_step + tile_top * inner + start;
  right += matrix * right_step + start * columns + tile_left;
  dst += (product * rows + tile_top) * columns + tile_left;

  real4 sums[QUADS * 4][QUADS];
#pragma unroll
  for (int i = 0; i < QUADS * 4 * QUADS; i++) sums[i / QUADS][i % QUADS] = 0;

  // A round fetches its own terms and multiplies those of the round before. Past the last term both
  // operands are 0, so padding never meets an infinity.
  for (long remaining = terms; remaining > -DEPTH; remaining -= DEPTH) {
    int depth = min(remaining, (long)DEPTH);
    real next_left[FETCHES], next_right[FETCHES];
#pragma unroll
    for (int f = 0; f < FETCHES; f++) {
      uint i = item + f * GROUP;
      int row = i / DEPTH, left_term = i % DEPTH, right_term = i / TILE, column = i % TILE;
      next_left[f] = row < height && left_term < depth ? left[row * inner + left_term] : 0;
      next_right[f] = column < width && right_term < depth ? right[right_term * columns + column] : 0;
    }
    left += DEPTH;
    right += DEPTH * columns;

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
      ((local real *)lefts)[i % DEPTH * ROW * 4 + i / DEPTH] = next_left[f];
      ((local real *)rights)[i / TILE * ROW * 4 + i % TILE] = next_right[f];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

#pragma unroll
  for (int i = 0; i < QUADS * 4; i++) {
#pragma unroll
    for (int j = 0; j < QUADS; j++) {
      int row = (i / 4 * SIDE + y) * 4 + i % 4, column = (j * SIDE + x) * 4;
      int room = row < height ? width - column : 0;
      global real *to = dst + row * columns + column;
      if (room > 0) to[0] = sums[i][j].x + (done ? to[0] : 0);
      if (room > 1) to[1] = sums[i][j].y + (done ? to[1] : 0);
      if (room > 2) to[2] = sums[i][j].z + (done ? to[2] : 0);
      if (room > 3) to[3] = sums[i][j].w + (done ? to[3] : 0);
    }
  }
}

// A tile of a real f64 product on the matrix units of NVIDIA's GPUs, which OpenCL reaches through inline PTX. The
// arguments are those of matmul.cl. The group's eight warps stand 2 by 4, and each keeps its sums in registers, as
// blocks of 16 by 8. The operands pass through two stages of local memory, so that one is filled while the other is read.

#define TERMS 8
#define FETCHES (TILE * TERMS / GROUP)
#define DOWN (TILE / 32)
#define ACROSS (TILE / 32)

// An operand keeps the order that it has in memory. The padding, and the order in which work-items take lines, give the
// work-items of a half warp a bank each.
#define ROOM (TILE * (2 * TERMS + 4))
#define PLACE(line, term, ALONG) (ALONG ? (line) * (2 * TERMS + 4) + (term) : (term) * (TILE + 4) + (line))
#define TERM_OF(ALONG) (ALONG ? item % TERMS : item / TILE)
#define LINE_OF(ALONG) (ALONG ? item / 32 * 4 + item / 8 % 2 * 2 + item / 16 % 2 : item % TILE)
// From one fetch of a work-item to its next.
#define TERM_STEP(ALONG) (ALONG ? 0 : GROUP / TILE)
#define LINE_STEP(ALONG) (ALONG ? GROUP / TERMS : 0)

#define FETCH(next, from, lines, line_stride, term_stride, ALONG) \
  _Pragma("unroll") for (int f = 0; f < FETCHES; f++) { \
    const bool inside = f * LINE_STEP(ALONG) < lines - LINE_OF(ALONG) && f * TERM_STEP(ALONG) < remaining - TERM_OF(ALONG); \
    next[f] = inside ? from[f * (ALONG ? LINE_STEP(ALONG) * line_stride : TERM_STEP(ALONG) * term_stride)] : 0; \
  } \
  from += TERMS * term_stride

#define FETCH_BOTH(stage) \
  FETCH(next_left[stage], left, height, left_rows, left_columns, LEFT_ALONG); \
  FETCH(next_right[stage], right, width, right_columns, right_rows, RIGHT_ALONG); \
  remaining -= TERMS

#define STORE(to, next, stage, ALONG) \
  _Pragma("unroll") for (int f = 0; f < FETCHES; f++) \
    to[PLACE(LINE_OF(ALONG) + f * LINE_STEP(ALONG), stage * TERMS + TERM_OF(ALONG) + f * TERM_STEP(ALONG), ALONG)] = next[stage][f]

#define REFILL(stage) \
  STORE(lefts, next_left, stage, LEFT_ALONG); \
  STORE(rights, next_right, stage, RIGHT_ALONG); \
  FETCH_BOTH(stage)

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void linear(long first, global double *restrict dst, global const double *restrict left, global const double *restrict right,
            long done, long until, long rows, long inner, long columns, long run, long subtracts, long lower,
            MATRICES(dst), MATRICES(left), MATRICES(right), long left_conjugated, long right_conjugated) {
  local double lefts[ROOM], rights[ROOM];
  const long across = (columns + TILE - 1) / TILE, down = (rows + TILE - 1) / TILE, parts = (inner + run - 1) / run;
  const long group = first + get_group_id(0), band = group / across, product = band / down, matrix = product / parts;
  const long tile_left = (group - band * across) * TILE, tile_top = (band - product * down) * TILE;
  const long start = (product - matrix * parts) * run + done;
  const int terms = min(until - done, inner - start), height = min(rows - tile_top, (long)TILE), width = min(columns - tile_left, (long)TILE);
  if (lower && tile_left >= tile_top + TILE) return;
  const int item = get_local_id(0), quad = item % 32 / 4, member = item % 4;
  const int top = item / 128 * (TILE / 2) + quad, side = item / 32 % 4 * (TILE / 4);
  left += POSITION(left, matrix, tile_top + LINE_OF(LEFT_ALONG), start + TERM_OF(LEFT_ALONG));
  right += POSITION(right, matrix, start + TERM_OF(RIGHT_ALONG), tile_left + LINE_OF(RIGHT_ALONG));

  double sums[DOWN][ACROSS][4] = {0}, next_left[2][FETCHES], next_right[2][FETCHES];
  int remaining = terms;
  FETCH_BOTH(0);
  FETCH_BOTH(1);
  REFILL(0);
  for (int term = 0; term < terms; term += 2 * TERMS) {
#pragma unroll
    for (int stage = 0; stage < 2; stage++) {
      barrier(CLK_LOCAL_MEM_FENCE);
      double b[ACROSS][2];
#pragma unroll
      for (int j = 0; j < 2 * ACROSS; j++) b[j / 2][j % 2] = rights[PLACE(side + j / 2 * 8 + quad, stage * TERMS + member + j % 2 * 4, RIGHT_ALONG)];
#pragma unroll
      for (int i = 0; i < DOWN; i++) {
        double a[4];
#pragma unroll
        for (int k = 0; k < 4; k++) a[k] = lefts[PLACE(top + i * 16 + k % 2 * 8, stage * TERMS + member + k / 2 * 4, LEFT_ALONG)];
#pragma unroll
        for (int j = 0; j < ACROSS; j++) {
          __asm__ volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                           : "+d"(sums[i][j][0]), "+d"(sums[i][j][1]), "+d"(sums[i][j][2]), "+d"(sums[i][j][3])
                           : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[j][0]), "d"(b[j][1]));
        }
        if (i == 0) { REFILL((1 - stage)); }
      }
    }
  }

  // All that dst holds is read before any is written, so that the reads overlap.
  dst += POSITION(dst, product, tile_top, 0) + tile_left;
#pragma unroll
  for (int writes = 0; writes < 2; writes++) {
    if (!writes && !done && !subtracts) continue;
#pragma unroll
    for (int cell = 0; cell < DOWN * ACROSS * 4; cell++) {
      const int i = cell / 4 / ACROSS, j = cell / 4 % ACROSS, k = cell % 4;
      const int row = top + i * 16 + k / 2 * 8, column = side + j * 8 + member * 2 + k % 2;
      const bool inside = row < height && column < width;
      if (!writes) sums[i][j][k] = (inside ? dst[row * dst_rows + column] : 0) + (subtracts ? -sums[i][j][k] : sums[i][j][k]);
      else if (inside) dst[row * dst_rows + column] = sums[i][j][k];
    }
  }
}

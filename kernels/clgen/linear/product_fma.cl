// A group makes one square tile of a product; see ir.MatrixProduct. Its work-items stand SIDE across and SIDE / TALL down, and
// each keeps DOWN by QUADS blocks of 4 by 4 sums in registers. The operands pass through two stages of local memory,
// DEPTH terms at a time, so that one is filled while the other is read.
// A launch adds the terms of each run from done up to until.

#define TILE (SIDE * QUADS * 4)
#define ITEMS (GROUP / TALL)
#define DOWN (QUADS * TALL)
// A spare vector in each row spreads the transposing writes over the banks.
#define ROW (TILE / 4 + 1)

#if WHOLE
#define multiply_add(a, b, c) ((a) * (b) + (c))
#else
#define multiply_add fma
#endif

// Neighbouring work-items fetch neighbours in memory, WIDTH each: along the terms if ALONG is 1, and else across them.
#define FETCHES (TILE * DEPTH / WIDTH / ITEMS)
#define TERM_OF(i, ALONG) (int)(ALONG ? (i) * WIDTH % DEPTH : (i) * WIDTH / TILE)
#define LINE_OF(i, ALONG) (int)(ALONG ? (i) * WIDTH / DEPTH : (i) * WIDTH % TILE)
#define OWN(OF, f, ALONG) (OF(item, ALONG) + OF(f * ITEMS, ALONG))

#if COMPLEX
long left_place(uint row, uint term, long row_stride, long term_stride) { return 2 * (row * row_stride + term / 2 * term_stride) + term % 2; }
long right_place(uint term, uint column, long term_stride, long column_stride) {
  return 2 * (term / 2 * term_stride + column / 2 * column_stride) + (term ^ column) % 2;
}

// The even part of a fetch's distance from the first is the same for all work-items, so few places need a register.
#define EVEN(OF, f, ALONG) (OF(f * ITEMS, ALONG) & ~1)
#define REST(OF, f, ALONG) (OF(item, ALONG) + OF(f * ITEMS, ALONG) % 2)
#define LEFT(f) left[2 * EVEN(LINE_OF, f, LEFT_ALONG) * left_rows + EVEN(TERM_OF, f, LEFT_ALONG) * left_columns + \
                     left_place(REST(LINE_OF, f, LEFT_ALONG), REST(TERM_OF, f, LEFT_ALONG), left_rows, left_columns)]
#define RIGHT(f) right[EVEN(TERM_OF, f, RIGHT_ALONG) * right_rows + EVEN(LINE_OF, f, RIGHT_ALONG) * right_columns + \
                       right_place(REST(TERM_OF, f, RIGHT_ALONG), REST(LINE_OF, f, RIGHT_ALONG), right_rows, right_columns)]

// The right operand takes all the signs as it is stored. To give them as it is fetched would wait for each read in turn.
#define SIGNED(x, f) (NEGATES(REST(TERM_OF, f, RIGHT_ALONG), REST(LINE_OF, f, RIGHT_ALONG)) ? -(x) : (x))
#else
// left and right point at the work-item's first fetch, so that the others need no register for their places.
#define FETCHED(from, f, line_stride, term_stride, ALONG) \
  *(global const fetched *)(from + LINE_OF(f * ITEMS, ALONG) * line_stride + TERM_OF(f * ITEMS, ALONG) * term_stride)
#define SIGNED(x, f) (x)
#define LEFT(f) FETCHED(left, f, left_rows, left_columns, LEFT_ALONG)
#define RIGHT(f) FETCHED(right, f, right_columns, right_rows, RIGHT_ALONG)
#endif

#if WIDTH == 4
typedef real4 fetched;
#define PUT(at, x, ALONG) \
  if (ALONG) at[0] = x.s0, at[4 * ROW] = x.s1, at[8 * ROW] = x.s2, at[12 * ROW] = x.s3; \
  else *(local real4 *)at = x
#else
typedef real fetched;
#define PUT(at, x, ALONG) *at = x
#endif

// Past the last term both operands are 0, so padding never meets an infinity.
#define FETCH \
  _Pragma("unroll") for (int f = 0; f < FETCHES; f++) { \
    const int row = OWN(LINE_OF, f, LEFT_ALONG), left_term = OWN(TERM_OF, f, LEFT_ALONG); \
    const int column = OWN(LINE_OF, f, RIGHT_ALONG), right_term = OWN(TERM_OF, f, RIGHT_ALONG); \
    next_left[f] = row < height && left_term < remaining ? LEFT(f) : 0; \
    next_right[f] = column < width && right_term < remaining ? RIGHT(f) : 0; \
  } \
  left += DEPTH * left_columns, right += DEPTH * right_rows

#define STORE(to, value, ALONG) \
  _Pragma("unroll") for (int f = 0; f < FETCHES; f++) { \
    local real *at = (local real *)to + OWN(TERM_OF, f, ALONG) * 4 * ROW + OWN(LINE_OF, f, ALONG); \
    PUT(at, value, ALONG); \
  }

// Single elements are fetched before the barrier. After it, a compiler may put off each read until its store, and wait
// for them one by one. Vectors are few, and a little faster after it.
#define EARLY (WIDTH == 1)
#define FETCH_NEXT remaining -= DEPTH; FETCH
#define FILL_STAGE \
  STORE(lefts[stage], next_left[f], LEFT_ALONG); \
  STORE(rights[stage], SIGNED(next_right[f], f), RIGHT_ALONG); \
  if (EARLY) { FETCH_NEXT; } \
  barrier(CLK_LOCAL_MEM_FENCE)

// A term is read into one half of a and b while the term before is added from the other.
#define READ(term) \
  _Pragma("unroll") for (int i = 0; i < DOWN; i++) a[(term) % 2][i] = (lefts[stage] + y)[(term) * ROW + i * SIDE / TALL]; \
  _Pragma("unroll") for (int j = 0; j < QUADS; j++) b[(term) % 2][j] = (rights[stage] + x)[(term) * ROW + j * SIDE]

// Rows of sums go forward and backward in turn, so that each product shares an operand with the one before. NVIDIA's GPUs
// then read fewer registers, and are 4% faster.
#define ADD_TWO_ROWS(row, upper, lower, b) \
  _Pragma("unroll") for (int j = 0; j < QUADS; j++) sums[row][j] = multiply_add(upper, b[j], sums[row][j]); \
  _Pragma("unroll") for (int j = QUADS - 1; j >= 0; j--) sums[row + 1][j].wzyx = multiply_add(lower, b[j].wzyx, sums[row + 1][j].wzyx)

#define ADD(term) \
  _Pragma("unroll") for (int i = 0; i < DOWN; i++) { \
    ADD_TWO_ROWS(4 * i, a[(term) % 2][i].xxxx, a[(term) % 2][i].yyyy, b[(term) % 2]); \
    ADD_TWO_ROWS(4 * i + 2, a[(term) % 2][i].zzzz, a[(term) % 2][i].wwww, b[(term) % 2]); \
  }

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void linear(long first, global real *restrict dst, global const real *restrict left, global const real *restrict right,
            long done, long until, long rows, long inner, long columns, long run, long subtracts, long lower,
            MATRICES(dst), MATRICES(left), MATRICES(right), long left_conjugated, long right_conjugated) {
  local real4 lefts[2][DEPTH * ROW], rights[2][DEPTH * ROW];
  long across = (columns + TILE - 1) / TILE, down = (rows + TILE - 1) / TILE, parts = (inner + run - 1) / run;
  long group = first + get_group_id(0), band = group / across, product = band / down, matrix = product / parts;
  long tile_left = (group - band * across) * TILE, tile_top = (band - product * down) * TILE;
  long start = (product - matrix * parts) * run + done;
  int remaining = max(min(until - done, inner - start), 0L), stage = 0;
  if (lower && tile_left / PARTS >= tile_top + TILE) remaining = 0;
  int height = remaining > 0 ? min(rows - tile_top, (long)TILE) : 0, width = min(columns - tile_left, (long)TILE);
  // Four neighbouring work-items stand 2 by 2, so that their reads of local memory come in equal pairs, which cost half.
  uint item = get_local_id(0), x = item / 2 % SIDE, y = item / (2 * SIDE) * 2 + item % 2;
  left += PARTS * POSITION(left, matrix, tile_top, start / PARTS);
  right += PARTS * POSITION(right, matrix, start / PARTS, tile_left / PARTS);
  dst += PARTS * POSITION(dst, product, tile_top, 0) + tile_left;
#if !COMPLEX
  left += LINE_OF(item, LEFT_ALONG) * left_rows + TERM_OF(item, LEFT_ALONG) * left_columns;
  right += TERM_OF(item, RIGHT_ALONG) * right_rows + LINE_OF(item, RIGHT_ALONG) * right_columns;
#endif

  real4 sums[DOWN * 4][QUADS], a[2][DOWN], b[2][QUADS];
  fetched next_left[FETCHES], next_right[FETCHES];
#pragma unroll
  for (int i = 0; i < DOWN * 4 * QUADS; i++) sums[i / QUADS][i % QUADS] = 0;

  FETCH;
  FILL_STAGE;
  READ(0);
  while (remaining > -DEPTH * EARLY) {
    if (!EARLY) { FETCH_NEXT; }
#pragma unroll
    for (int term = 0; term < DEPTH - 1; term++) {
      READ(term + 1);
      ADD(term);
    }
    stage ^= 1;
    FILL_STAGE;
    READ(0);
    ADD(DEPTH - 1);
  }

  // All that dst holds is read before any is written, so that the reads overlap.
#pragma unroll
  for (int writes = 0; writes < 2; writes++) {
    if (!writes && !done && !subtracts) continue;
#pragma unroll
    for (int i = 0; i < DOWN * 4; i++) {
#pragma unroll
      for (int j = 0; j < QUADS; j++) {
        int row = (i / 4 * SIDE / TALL + y) * 4 + i % 4, column = (j * SIDE + x) * 4;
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

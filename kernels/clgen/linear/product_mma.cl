// A tile of an f64 or c128 product on the matrix units of NVIDIA's GPUs, which OpenCL reaches through inline PTX. The
// arguments are those of product_fma.cl. The group's eight warps stand 2 by 4, and each keeps its sums in registers, as
// blocks of 16 by 8. The operands pass through a ring of stages in local memory, TERMS terms to a stage. Asynchronous
// copies fill the stages ahead while one is read.

#define STAGES 4
#define TERMS (TILE == 128 ? 4 : 8)
#define ROOM (TILE * TERMS) // for one operand in one stage
#define DOWN (TILE / 32)
#define ACROSS (TILE / 32)

// An operand keeps the order that it has in memory. The exclusive or gives the work-items of a half warp a bank each.
#define PLACE(line, term, ALONG) (ALONG ? (line) * TERMS + ((term) ^ ((line) & 2) * 2 % TERMS) : (term) * TILE + ((line) ^ (term) % 4 * 4))
// BESIDE is the place a multiple of 8 lines and of 4 terms further on, in a form that needs few registers.
#define BESIDE(place, lines, terms, ALONG) \
  (ALONG ? ((place) ^ (terms)) + (lines) * TERMS : ((place) ^ ((lines) & 8)) + ((lines) & ~8) + (terms) * TILE)
#define TERM_OF(i, ALONG) (ALONG ? (i) % TERMS : (i) / TILE)
#define LINE_OF(i, ALONG) (ALONG ? (i) / TERMS : (i) % TILE)

// A copy of no bytes reads nothing, and writes 0.
#define COPY(to, from, lines, line_stride, term_stride, ALONG) \
  _Pragma("unroll") for (int i = 0; i < ROOM; i += GROUP) { \
    const uint line = LINE_OF(item, ALONG) + LINE_OF(i, ALONG), term = TERM_OF(item, ALONG) + TERM_OF(i, ALONG); \
    __asm__ volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" \
                     :: "r"((uint)(size_t)(to + PLACE(line, term, ALONG))), "l"(from + LINE_OF(i, ALONG) * line_stride + TERM_OF(i, ALONG) * term_stride), \
                        "r"((int)line < lines && (int)term < remaining ? 8 : 0) : "memory"); \
  } \
  from += TERMS * term_stride

#define FILL(stage) \
  COPY(operands + stage, left, height, left_rows, left_columns, LEFT_ALONG); \
  COPY(operands + stage + ROOM, right, width, right_columns, right_rows, RIGHT_ALONG); \
  __asm__ volatile("cp.async.commit_group;" ::: "memory"); \
  remaining -= TERMS

#define AWAIT_ALL_BUT(stages) \
  __asm__ volatile("cp.async.wait_group %0;" :: "n"(stages) : "memory"); \
  barrier(CLK_LOCAL_MEM_FENCE)

#define READ_LEFT(a, block, term) \
  _Pragma("unroll") for (int k = 0; k < 2; k++) a[k] = operands[stage + BESIDE(left_place, (block) * 16 + k * 8, term, LEFT_ALONG)]
#define READ_RIGHT(b, term) \
  _Pragma("unroll") for (int j = 0; j < ACROSS; j++) b[j] = as_double(sign ^ as_ulong(operands[stage + ROOM + BESIDE(right_place, j * 8, term, RIGHT_ALONG)]))

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void linear(long first, global double *restrict dst, global const double *restrict left, global const double *restrict right,
            long done, long until, long rows, long inner, long columns, long run, long subtracts, long lower,
            MATRICES(dst), MATRICES(left), MATRICES(right), long left_conjugated, long right_conjugated) {
  local double operands[STAGES * 2 * ROOM];
  const long across = (columns + TILE - 1) / TILE, down = (rows + TILE - 1) / TILE, parts = (inner + run - 1) / run;
  const long group = first + get_group_id(0), band = group / across, product = band / down, matrix = product / parts;
  const long tile_left = (group - band * across) * TILE, tile_top = (band - product * down) * TILE;
  const long start = (product - matrix * parts) * run + done;
  const int height = min(rows - tile_top, (long)TILE), width = min(columns - tile_left, (long)TILE);
  if (lower && tile_left / PARTS >= tile_top + TILE) return;
  const uint item = get_local_id(0), quad = item % 32 / 4, member = item % 4;
  const uint top = item / 128 * (TILE / 2) + quad, side = item / 32 % 4 * (TILE / 4);
  const uint left_place = PLACE(top, member, LEFT_ALONG), right_place = PLACE(side + quad, member, RIGHT_ALONG);
  // A work-item's terms lie an even number apart, and so do its columns. So it meets one part of a complex element, and one sign.
  const uint left_term = TERM_OF(item, LEFT_ALONG), right_term = TERM_OF(item, RIGHT_ALONG), right_line = LINE_OF(item, RIGHT_ALONG);
  const ulong sign = (ulong)NEGATES(member, quad) << 63;
  left += PARTS * POSITION(left, matrix, tile_top + LINE_OF(item, LEFT_ALONG), (start + left_term) / PARTS) + left_term % PARTS;
  right += PARTS * POSITION(right, matrix, (start + right_term) / PARTS, (tile_left + right_line) / PARTS) + (right_term ^ right_line) % PARTS;
  dst += PARTS * POSITION(dst, product, tile_top, 0) + tile_left;
  left_rows *= PARTS, dst_rows *= PARTS;

  double sums[DOWN][ACROSS][4] = {0}, a[2][2], b[2][ACROSS];
  int remaining = max(min(until - done, inner - start), 0L), stage = 0;
#pragma unroll
  for (int s = 0; s < STAGES; s++) { FILL(s * 2 * ROOM); }
  AWAIT_ALL_BUT(STAGES - 1);
  READ_LEFT(a[0], 0, 0);
  READ_RIGHT(b[0], 0);
  while (remaining > -STAGES * TERMS) {
    // A step adds four terms to a row of blocks from one half of a and b, and reads what the next step needs into the other.
#pragma unroll
    for (int step = 0; step < 2 * DOWN; step++) {
      const int i = step % DOWN, turn = step / DOWN, next_term = (step + 1) / DOWN * 4 % TERMS, emptied = stage;
      const bool ends_stage = i == DOWN - 1 && next_term == 0;
      if (ends_stage) {
        AWAIT_ALL_BUT(STAGES - 2);
        stage = (stage + 2 * ROOM) & (STAGES * 2 * ROOM - 1);
      }
      READ_LEFT(a[1 - step % 2], (i + 1) % DOWN, next_term);
      if (i == DOWN - 1) { READ_RIGHT(b[1 - turn], next_term); }
#pragma unroll
      for (int j = 0; j < ACROSS; j++) {
        __asm__ volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
                         : "+d"(sums[i][j][0]), "+d"(sums[i][j][1]), "+d"(sums[i][j][2]), "+d"(sums[i][j][3])
                         : "d"(a[step % 2][0]), "d"(a[step % 2][1]), "d"(b[turn][j]));
        if (ends_stage && j == 0) { FILL(emptied); }
      }
    }
  }
  __asm__ volatile("cp.async.wait_all;" ::: "memory");

  // All that dst holds is read before any is written, so that the reads overlap.
  dst += top * dst_rows + side + member * 2;
  const int rows_left = height - top, columns_left = width - side - member * 2;
#define EACH_CELL _Pragma("unroll") for (int cell = 0; cell < DOWN * ACROSS * 4; cell++)
#define SUM sums[cell / 4 / ACROSS][cell / 4 % ACROSS][cell % 4]
#define CELL_ROW (cell / 4 / ACROSS * 16 + cell % 4 / 2 * 8)
#define CELL_COLUMN (cell / 4 % ACROSS * 8 + cell % 2)
#define CELL "l"(dst + CELL_ROW * dst_rows + CELL_COLUMN), "r"((CELL_ROW < rows_left) & (CELL_COLUMN < columns_left))
  // With a branch for each cell in place of these predicates, the build takes several times as long.
  if (done || subtracts) EACH_CELL {
    double old = 0;
    __asm__ volatile("{ .reg .pred inside; setp.ne.s32 inside, %2, 0; @inside ld.global.f64 %0, [%1]; }" : "+d"(old) : CELL);
    SUM = fma(SUM, subtracts ? -1.0 : 1.0, old);
  }
  EACH_CELL __asm__ volatile("{ .reg .pred inside; setp.ne.s32 inside, %2, 0; @inside st.global.f64 [%1], %0; }" :: "d"(SUM), CELL : "memory");
}

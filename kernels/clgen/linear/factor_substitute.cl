// Forward substitution, with a work-item for each column of b. If SMALL, a group's columns come from any number of
// matrices. Otherwise they share one, which passes through local memory.

#define LOWER(row, column) (conjugated ? conjugate(AT(l, row, column)) : AT(l, row, column))

#if SMALL
ONE_GROUP void linear(long first, global const element *l, global element *b, MATRICES(l), MATRICES(b),
                      long rows, long columns, long unit, long conjugated, long items) {
  const long item = first * GROUP + get_global_id(0), matrix = item / columns, column = item - matrix * columns;
  if (item >= items) return;
  for (int i = 0; i < rows; i++) {
    element x = AT(b, i, column);
    for (int k = 0; k < i; k++) x = plus_product(x, -LOWER(i, k), AT(b, k, column));
    AT(b, i, column) = unit ? x : over_pivot(x, LOWER(i, i));
  }
}
#else
ONE_GROUP void linear(long first, global const element *l, global element *b, MATRICES(l), MATRICES(b),
                      long rows, long columns, long unit, long conjugated, long groups) {
  local element below[WIDTH][WIDTH]; // each column of l, from the diagonal down
  local element inverses[WIDTH];     // of the diagonal, so that no step waits for a division
  const long group = first + get_group_id(0), matrix = group / groups, column = (group - matrix * groups) * GROUP + get_local_id(0);
  // Each step moves x up one place, so that it can stay in registers.
  element x[WIDTH];
#pragma unroll
  for (int i = 0; i < WIDTH; i++) x[i] = i < rows && column < columns ? AT(b, i, column) : ZERO;
#pragma unroll 16
  for (int cell = get_local_id(0); cell < WIDTH * WIDTH; cell += GROUP) {
    const int k = cell / WIDTH, i = k + cell % WIDTH;
    below[k][i - k] = i < rows ? LOWER(i, k) : ZERO;
  }
  for (int k = get_local_id(0); k < rows; k += GROUP) inverses[k] = unit ? from_real(1) : over_pivot(from_real(1), LOWER(k, k));
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = 0; k < rows && column < columns; k++) {
    const element solved = AT(b, k, column) = unit ? x[0] : product(x[0], inverses[k]);
#pragma unroll
    for (int i = 1; i < WIDTH; i++) x[i - 1] = plus_product(x[i], -solved, below[k][i]);
  }
}
#endif

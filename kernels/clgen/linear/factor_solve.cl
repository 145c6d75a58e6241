// Forward substitution in a triangle of up to LONGEST rows. A group takes one column of b, and each of its work-items
// keeps some rows of that in registers. A row is shared once it is solved.

#define LOWER(row, column) (conjugated ? conjugate(AT(l, row, column)) : AT(l, row, column))
#define OWN ((LONGEST + GROUP - 1) / GROUP)
#define EACH_ROW for (int c = 0, i = get_local_id(0); c < OWN; c++, i += GROUP)
// So many columns of l are read at a time, so that the reads overlap.
#define AHEAD 8

ONE_GROUP void linear(long first, global const element *l, global element *b, MATRICES(l), MATRICES(b),
                      long rows, long columns, long unit, long conjugated) {
  local element solved[LONGEST];
  const long group = first + get_group_id(0), matrix = group / columns, column = group - matrix * columns;
  element x[OWN], inverses[OWN], left[OWN][AHEAD];
  EACH_ROW {
    x[c] = i < rows ? AT(b, i, column) : ZERO;
    inverses[c] = i < rows && !unit ? over_pivot(from_real(1), LOWER(i, i)) : ZERO;
  }
  for (int start = 0; start < rows; start += AHEAD) {
    EACH_ROW {
#pragma unroll
      for (int k = 0; k < AHEAD; k++) left[c][k] = start + k < i && i < rows ? AT(l, i, start + k) : ZERO;
    }
#pragma unroll
    for (int k = 0; k < AHEAD; k++) {
      EACH_ROW if (i == start + k && i < rows) solved[i] = x[c] = unit ? x[c] : product(x[c], inverses[c]);
      barrier(CLK_LOCAL_MEM_FENCE);
      EACH_ROW if (i > start + k && i < rows) x[c] = plus_product(x[c], -solved[start + k], conjugated ? conjugate(left[c][k]) : left[c][k]);
    }
  }
  EACH_ROW if (i < rows) AT(b, i, column) = x[c];
}

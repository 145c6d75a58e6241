// What the products of a sparse matrix share; see ir.SparseProduct. The work is cut evenly along the merge path of the
// entries and the ends of the rows (Merrill and Garland, 2016), so that neither long rows nor empty ones unbalance it.
// A stretch of the path stores the sums of the rows that end in it. What it has of the next row is its carry.

#define OPERANDS global element *restrict dst, global element *restrict carries, global long *restrict carry_rows, \
  global const long *restrict starts, global const long *restrict indices, global const element *restrict values, \
  global const element *restrict right, long rows, long entries, long width, long length

#if COMPLEX
element times(element a, element b) { return (element)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
#else
#define times(a, b) ((a) * (b))
#endif

// rows_before counts the rows that end in the first steps of the path.
long rows_before(global const long *starts, long rows, long entries, long steps) {
  long low = max(steps - entries, 0L), high = min(steps, rows);
  while (low < high) {
    const long middle = (low + high) >> 1;
    if (starts[middle + 1] + middle < steps) low = middle + 1; else high = middle;
  }
  return low;
}

// A work-item takes one stretch for one column of the dense matrix, so that neighbours read neighbours.

kernel void linear(long first, OPERANDS) {
  const long item = (first + get_group_id(0)) * GROUP + get_local_id(0), stretch = item / width, column = item % width;
  const long begin = stretch * length, end = min(begin + length, rows + entries);
  if (begin >= end) return;
  long row = rows_before(starts, rows, entries, begin), k = begin - row;
  element sum = 0;
  while (row + k < end) {
    for (const long stop = min(starts[row + 1], end - row); k < stop; k++) sum += times(values[k], right[indices[k] * width + column]);
    if (row + k < end) dst[row++ * width + column] = sum, sum = 0;
  }
  carries[item] = sum;
  if (column == 0) carry_rows[stretch] = row;
}

// The last stretch with a carry for a row adds up all of that row's. The last of all has none.

kernel void linear(long first, global element *restrict dst, global const element *restrict carries, global const long *restrict carry_rows,
                   long stretches, long width) {
  const long item = (first + get_group_id(0)) * GROUP + get_local_id(0), stretch = item / width, column = item % width;
  if (stretch >= stretches - 1 || carry_rows[stretch + 1] == carry_rows[stretch]) return;
  const long row = carry_rows[stretch];
  element sum = 0;
  for (long k = stretch; k >= 0 && carry_rows[k] == row; k--) sum += carries[k * width + column];
  dst[row * width + column] += sum;
}

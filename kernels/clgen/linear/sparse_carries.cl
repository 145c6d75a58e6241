// The last stretch with a carry for a row adds up all of that row's. The last of all has none.

// So many loads of a long row's carries are under way at once.
#define AT_ONCE 16

kernel void linear(long first, global element *restrict dst, global const element *restrict carries, global const long *restrict carry_rows,
                   global const long *restrict starts, long stretches, long width, long length) {
  const long item = (first + get_group_id(0)) * GROUP + get_local_id(0), stretch = item / width, column = item % width;
  if (stretch >= stretches - 1 || carry_rows[stretch + 1] == carry_rows[stretch]) return;
  const long row = carry_rows[stretch];
  long k = (starts[row] + row) / length;
  element sum = 0;
  for (; k + AT_ONCE <= stretch; k += AT_ONCE) {
    element loaded[AT_ONCE];
#pragma unroll
    for (int i = 0; i < AT_ONCE; i++) loaded[i] = carries[(k + i) * width + column];
#pragma unroll
    for (int i = 0; i < AT_ONCE; i++) sum += loaded[i];
  }
  for (; k <= stretch; k++) sum += carries[k * width + column];
  dst[row * width + column] += sum;
}

// A group takes one stretch. It loads the products side by side, and then each row gets as many work-items as there are to spare.

kernel void linear(long first, OPERANDS) {
  local element products[GROUP * EACH], partials[GROUP];
  local long bounds[2];
  const long stretch = first + get_group_id(0), begin = stretch * length, end = min(begin + length, rows + entries);
  const int item = get_local_id(0);
  for (int side = item; side < 2; side += GROUP) bounds[side] = rows_before(starts, rows, entries, side ? end : begin);
  barrier(CLK_LOCAL_MEM_FENCE);

  const long top = bounds[0], from = begin - top;
  const int ended = bounds[1] - top, count = end - bounds[1] - from;
  if (count > 0) {
    long columns[EACH];
    element factors[EACH];
#pragma unroll
    for (int i = 0; i < EACH; i++) {
      const long k = from + min(item + i * GROUP, count - 1);
      columns[i] = indices[k], factors[i] = values[k];
    }
#pragma unroll
    for (int i = 0; i < EACH; i++) products[item + i * GROUP] = times(factors[i], right[columns[i]]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // With more than one lane there is only one turn of the loop.
  const int shift = 31 - clz(max(GROUP / (ended + 1), 1)), lanes = 1 << shift, lane = item & (lanes - 1);
  element sum = 0;
  for (int row = item >> shift; row <= ended; row += GROUP >> shift) {
    const int stop = row < ended ? starts[top + row + 1] - from : count;
    sum = 0;
    for (int k = max(starts[top + row] - from, 0L) + lane; k < stop; k += lanes) sum += products[k];
    if (lanes == 1) *(row < ended ? dst + top + row : carries + stretch) = sum;
  }
  partials[item] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lanes > 1 && item <= ended) {
    sum = 0;
    for (int k = 0; k < lanes; k++) sum += partials[(item << shift) + ((k + item) & (lanes - 1))]; // each starts in another bank
    *(item < ended ? dst + top + item : carries + stretch) = sum;
  }
  if (item == 0) carry_rows[stretch] = top + ended;
}

// A group factors one matrix in local memory. Columns get their square roots only at the end, which leaves one barrier for each.

ONE_GROUP void linear(long first, global element *a, MATRICES(a), long rows) {
  local element block[WIDTH][WIDTH + 1];
  const long matrix = first + get_group_id(0);
  const int id = get_local_id(0), cells = rows * WIDTH;
  for (int cell = id; cell < cells; cell += GROUP) {
    const int i = cell / WIDTH, j = cell % WIDTH;
    if (j <= i) block[i][j] = AT(a, i, j);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = 0; k < rows - 1; k++) {
    for (int j = id % min(GROUP, WIDTH); j < rows; j += min(GROUP, WIDTH)) {
      if (j <= k) continue;
      const element multiplier = -conjugate(block[j][k]) / real_part(block[k][k]);
      for (int i = j + id / WIDTH; i < rows; i += max(GROUP / WIDTH, 1)) block[i][j] = plus_product(block[i][j], block[i][k], multiplier);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int cell = id; cell < cells; cell += GROUP) {
    const int i = cell / WIDTH, j = cell % WIDTH;
    if (j > i) continue;
    const real root = sqrt(real_part(block[j][j]));
    AT(a, i, j) = i == j ? from_real(root) : block[i][j] / root;
  }
}

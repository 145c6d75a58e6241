// A group factors one matrix. Each work-item keeps its cells in registers, and shares one only when its column is final.
// Columns get their square roots at the end, which leaves one barrier for each.

#define CELLS ((WIDTH * WIDTH + GROUP - 1) / GROUP)
#define EACH_CELL _Pragma("unroll 4") for (int c = 0, i = id / WIDTH, j = id % WIDTH; c < CELLS; c++, i = (id + c * GROUP) / WIDTH, j = (id + c * GROUP) % WIDTH)

ONE_GROUP void linear(long first, global element *a, MATRICES(a), long size) {
  local element columns[WIDTH][WIDTH];
  const long matrix = first + get_group_id(0);
  const uint id = get_local_id(0), rows = size;
  element cells[CELLS];
  EACH_CELL cells[c] = j <= i && i < rows ? AT(a, i, j) : ZERO;
  for (int k = 0; k < rows; k++) {
    EACH_CELL if (j == k && i < WIDTH) columns[k][i] = cells[c];
    barrier(CLK_LOCAL_MEM_FENCE);
    const real pivot = real_part(columns[k][k]);
    EACH_CELL if (j > k && i < WIDTH) cells[c] = plus_product(cells[c], columns[k][i], -conjugate(columns[k][j]) / pivot);
  }
  EACH_CELL if (j <= i && i < rows) {
    const real root = sqrt(real_part(columns[j][j]));
    AT(a, i, j) = i == j ? from_real(root) : cells[c] / root;
  }
}

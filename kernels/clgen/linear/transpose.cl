// A group reads a square tile along its rows and writes it along its columns, so that both moves
// are contiguous. The spare column spreads a column of the tile over the banks of local memory.
kernel void linear(long first, global element *restrict dst, global const element *restrict src, long rows, long columns) {
  local element tile[TILE][TILE + 1];
  long across = (columns + TILE - 1) / TILE, down = (rows + TILE - 1) / TILE;
  long group = first + get_group_id(0), band = group / across, matrix = band / down;
  long left = (group - band * across) * TILE, top = (band - matrix * down) * TILE;
  int height = min(rows - top, (long)TILE), width = min(columns - left, (long)TILE);
  src += (matrix * rows + top) * columns + left;
  dst += (matrix * columns + left) * rows + top;

  for (int step = 0; step < TILE * TILE; step += GROUP) {
    uint i = step + get_local_id(0), row = i / TILE, column = i % TILE;
    if (row < height && column < width) tile[row][column] = src[row * columns + column];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 0; step < TILE * TILE; step += GROUP) {
    uint i = step + get_local_id(0), column = i / TILE, row = i % TILE;
    if (row < height && column < width) dst[column * rows + row] = tile[row][column];
  }
}

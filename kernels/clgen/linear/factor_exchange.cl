// A work-item moves one column of the rows that factor_pivots.cl chose to the top. In the panel, which starts at
// panel_left, it puts their factors there instead.

ONE_GROUP void linear(long first, global element *restrict a, global const int *restrict moves, global const element *tops,
                      MATRICES(a), long width, long panel_left, long columns, long items) {
  const long item = first * GROUP + get_global_id(0), matrix = item / columns, column = item - matrix * columns;
  if (item >= items) return;
  moves += matrix * (2 * width + 1);
  const bool in_panel = column >= panel_left && column < panel_left + width;
  element rising[WIDTH], sinking[WIDTH];
#pragma unroll
  for (int k = 0; k < WIDTH; k++) {
    if (k >= width) continue;
    rising[k] = in_panel ? tops[(matrix * width + k) * width + column - panel_left] : AT(a, moves[k], column);
    sinking[k] = AT(a, k, column);
  }
#pragma unroll
  for (int k = 0; k < WIDTH; k++) {
    if (k >= width) continue;
    if (moves[width + k] >= 0) AT(a, moves[width + k], column) = sinking[k];
    AT(a, k, column) = k == width - 1 && moves[2 * width] ? -rising[k] : rising[k];
  }
}

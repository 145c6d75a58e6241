// One round of a tournament for a panel's pivot rows. A group does Gaussian elimination on a copy of some rows, and those
// that it picks go on to the next round. So no group waits for another, and a panel takes a few launches, not one for each column.
//
// Rows count from the panel's top, and -1 is no row. The last round has one group for each matrix. It writes the
// factors of the winners to tops, and to winners their rows, then where each row that they displace goes, and then whether
// that is an odd number of exchanges.

// A round must at least halve the rows, so in a small group a work-item has several.
#define EACH (GROUP < 2 * WIDTH ? 2 * WIDTH / GROUP : 1)
#define SLOTS (GROUP * EACH)

// A key orders rows by the leading bits of their magnitude, and then has the slot, with the earliest greatest.
uint key_of(element x, uint slot) {
  const real size = rough_size(x);
#if DOUBLE
  const uint leading = as_ulong(size) >> 32;
#else
  const uint leading = as_uint(size);
#endif
  return ((leading << 1 >> 10) + 1 + (size != 0)) << 8 | (255 - slot);
}

ONE_GROUP void linear(long first, global const element *a, global const int *entrants, global int *winners, global element *tops,
                      MATRICES(a), long width, long count, long is_first, long groups) {
  local element pivot[WIDTH];
  local uint best[WIDTH];
  local int chosen[WIDTH], partner[WIDTH];
  const long group = first + get_group_id(0), matrix = group / groups;
  const uint id = get_local_id(0);

  // Each step turns a row one place to the left, so that the column at work is always its first, and the row can stay in registers.
  element rows[EACH][WIDTH];
  int index[EACH], rank[EACH];
  for (int e = 0; e < EACH; e++) {
    const long entrant = (group - matrix * groups) * SLOTS + e * GROUP + id;
    index[e] = entrant >= count ? -1 : is_first ? entrant : entrants[matrix * count + entrant];
    rank[e] = -1;
#pragma unroll
    for (int j = 0; j < WIDTH; j++) rows[e][j] = index[e] >= 0 && j < width ? AT(a, index[e], j) : ZERO;
  }
  for (int k = id; k < WIDTH; k += GROUP) best[k] = 0, chosen[k] = -1, pivot[k] = ZERO;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int k = 0; k < width; k++) {
    for (int e = 0; e < EACH; e++) {
      atomic_max(best + k, index[e] >= 0 && rank[e] < 0 ? key_of(rows[e][0], e * GROUP + id) : 0);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int e = 0; e < EACH; e++) {
      if (best[k] == 0 || 255 - (best[k] & 255) != e * GROUP + id) continue;
      rank[e] = k, chosen[k] = index[e];
#pragma unroll
      for (int j = 0; j < WIDTH; j++) pivot[j] = j < WIDTH - k ? rows[e][j] : ZERO;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int e = 0; e < EACH; e++) {
      const element last = rank[e] < 0 ? over_pivot(rows[e][0], pivot[0]) : rows[e][0], multiplier = rank[e] < 0 ? -last : ZERO;
#pragma unroll
      for (int j = 1; j < WIDTH; j++) rows[e][j - 1] = plus_product(rows[e][j], multiplier, pivot[j]);
      rows[e][WIDTH - 1] = last;
    }
  }

  const bool is_last = groups == 1;
  winners += group * (is_last ? 2 * width + 1 : width);
  for (int k = id; k < width; k += GROUP) winners[k] = chosen[k];
  for (int e = 0; e < EACH && is_last; e++) {
#pragma unroll
    for (int j = 0; j < WIDTH; j++) {
      if (rank[e] >= 0 && j >= WIDTH - width) tops[(matrix * width + rank[e]) * width + j - (WIDTH - width)] = rows[e][j];
    }
  }
  // Exchange k is of row k with wherever the winner has got to by then.
  if (is_last && id == 0) {
    int exchanges = 0;
    for (int k = 0; k < width; k++) {
      int place = chosen[k];
      while (place < k) place = partner[place];
      partner[k] = place, exchanges += place != k;
    }
    winners[2 * width] = exchanges & 1;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int row = id; row < width && is_last; row += GROUP) {
    int place = row;
    for (int k = 0; k < width; k++) {
      if (chosen[k] == row) place = -1;
    }
    while (place >= 0 && place < width) place = partner[place];
    winners[width + row] = place;
  }
}

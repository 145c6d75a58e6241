// A group clears the columns of one panel in turn. A work-item takes one column, and every SLICES-th row of it.

#define SLICES (GROUP > WIDTH ? GROUP / WIDTH : 1)
// So many rows are read before any is written, so that the reads overlap.
#define AHEAD 8

ONE_GROUP void linear(long first, global element *a, global element *u, MATRICES(a), MATRICES(u), long rows, long width) {
  local element partial[SLICES][WIDTH], top[WIDTH];
  const long matrix = first + get_group_id(0);
  for (int k = 0; k < width; k++) {
    // The products of column k with itself and the later ones, below the diagonal.
    for (int cell = get_local_id(0); cell < SLICES * WIDTH; cell += GROUP) {
      const int slice = cell / WIDTH, j = cell % WIDTH;
      if (j < k || j >= width) continue;
      element sum = ZERO;
#pragma unroll 8
      for (long i = k + 1 + slice; i < rows; i += SLICES) sum = plus_product(sum, conjugate(AT(a, i, k)), AT(a, i, j));
      partial[slice][j] = sum;
      if (slice == 0) top[j] = AT(a, k, j);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    for (int cell = get_local_id(0); cell < SLICES * WIDTH; cell += GROUP) {
      const int slice = cell / WIDTH, j = cell % WIDTH;
      if (j < k || j >= width) continue;
      element sum = ZERO;
      real tail = 0;
      for (int s = 0; s < SLICES; s++) sum += partial[s][j], tail += real_part(partial[s][k]);
      const reflector r = reflector_of(top[k], tail);
      const element along = plus_product(sum * r.scale, conjugate(r.head), top[j]);
      if (slice == 0) AT(a, k, j) = j == k ? r.image : plus_product(top[j], -r.head, along);
      if (slice == 0 && j == k) AT(u, k, k) = r.head;
      for (long start = k + 1 + slice; start < rows; start += AHEAD * SLICES) {
        element own[AHEAD], vector[AHEAD];
#pragma unroll
        for (int n = 0; n < AHEAD; n++) {
          const long i = start + n * SLICES;
          if (i < rows) own[n] = AT(a, i, j), vector[n] = AT(a, i, k) * r.scale;
        }
#pragma unroll
        for (int n = 0; n < AHEAD; n++) {
          const long i = start + n * SLICES;
          if (i < rows) *(j == k ? &AT(u, i, k) : &AT(a, i, j)) = j == k ? vector[n] : plus_product(own[n], -vector[n], along);
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
}

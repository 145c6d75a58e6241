// A group clears the columns of one panel in turn. A work-item takes one column, and a slice of its rows.
// A narrow panel has more slices, so that few work-items stand idle.

#define CELLS (GROUP > WIDTH ? GROUP : WIDTH)
// So many rows are read before any is written, so that the reads overlap.
#define AHEAD 8

ONE_GROUP void linear(long first, global element *a, global element *u, MATRICES(a), MATRICES(u), long rows, long width) {
  local element partial[CELLS], top[WIDTH];
  const int slices = min(CELLS / width, (rows + AHEAD - 1) / AHEAD);
  const long matrix = first + get_group_id(0);
  for (int k = 0; k < width; k++) {
    // The products of column k with itself and the later ones, below the diagonal.
    for (int cell = get_local_id(0); cell < slices * (int)width; cell += GROUP) {
      const int slice = cell / (int)width, j = cell % (int)width;
      if (j < k) continue;
      element sum = ZERO;
#pragma unroll 8
      for (long i = k + 1 + slice; i < rows; i += slices) sum = plus_product(sum, conjugate(AT(a, i, k)), AT(a, i, j));
      partial[cell] = sum;
      if (slice == 0) top[j] = AT(a, k, j);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    for (int cell = get_local_id(0); cell < slices * (int)width; cell += GROUP) {
      const int slice = cell / (int)width, j = cell % (int)width;
      if (j < k) continue;
      element sum = ZERO;
      real tail = 0;
      for (int s = 0; s < slices; s++) sum += partial[s * width + j], tail += real_part(partial[s * width + k]);
      const reflector r = reflector_of(top[k], tail);
      const element along = plus_product(sum * r.scale, conjugate(r.head), top[j]);
      if (slice == 0) AT(a, k, j) = j == k ? r.image : plus_product(top[j], -r.head, along);
      if (slice == 0 && j == k) AT(u, k, k) = r.head;
      for (long start = k + 1 + slice; start < rows; start += AHEAD * slices) {
        element own[AHEAD], vector[AHEAD];
#pragma unroll
        for (int n = 0; n < AHEAD; n++) {
          const long i = start + n * slices;
          if (i < rows) own[n] = AT(a, i, j), vector[n] = AT(a, i, k) * r.scale;
        }
#pragma unroll
        for (int n = 0; n < AHEAD; n++) {
          const long i = start + n * slices;
          if (i < rows) *(j == k ? &AT(u, i, k) : &AT(a, i, j)) = j == k ? vector[n] : plus_product(own[n], -vector[n], along);
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
}

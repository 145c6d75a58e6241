// Gaussian elimination of matrices so small that a work-item takes a whole one.

ONE_GROUP void linear(long first, global element *a, MATRICES(a), long rows, long columns, long batch) {
  const long matrix = first * GROUP + get_global_id(0);
  if (matrix >= batch) return;
  for (int k = 0; k < rows; k++) {
    int best = k;
    element pivot = AT(a, k, k);
    for (int i = k + 1; i < rows; i++) {
      const element x = AT(a, i, k);
      if (rough_size(x) > rough_size(pivot)) best = i, pivot = x;
    }
    for (long j = 0; j < columns && best != k; j++) {
      const element displaced = AT(a, k, j);
      AT(a, k, j) = AT(a, best, j);
      AT(a, best, j) = -displaced;
    }
    for (int i = k + 1; i < rows; i++) {
      const element multiplier = AT(a, i, k) = over_pivot(AT(a, i, k), pivot);
      for (int j = k + 1; j < rows; j++) AT(a, i, j) = plus_product(AT(a, i, j), -multiplier, AT(a, k, j));
    }
  }
}

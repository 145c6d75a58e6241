// Step k of the reduction to tridiagonal form. Reflecting by u takes u*w' + w*u' from the matrix, where p = a*u and
// w = p - u * (u'*p)/2. One pass over the rows below k finishes the step before in this way, and finds this step's p.
// Every group works out the reflector for itself, from row k, and then takes ROWS rows.
// If it FINISHES, one group does all the steps from k on, in one launch. It needs a work-item for each column that is left.

// A sum over the group goes through so many partial sums.
#define FAN (GROUP < 16 ? GROUP : 16)

// sum_over_group replaces each of count values with its sum over the work-items.
void sum_over_group(element *values, int count, local element *all, local element *fans) {
  for (int v = 0; v < count; v++) all[v * GROUP + get_local_id(0)] = values[v];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int cell = get_local_id(0); cell < count * FAN; cell += GROUP) {
    element sum = ZERO;
    for (int i = 0; i < GROUP; i += FAN) sum += all[cell / FAN * GROUP + i + cell % FAN];
    fans[cell] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int v = 0; v < count; v++) {
    values[v] = ZERO;
    for (int i = 0; i < FAN; i++) values[v] += fans[v * FAN + i];
  }
}

element reflected(element x, element row_u, element row_w, element column_u, element column_w) {
  return plus_product(plus_product(x, -row_u, conjugate(column_w)), -row_w, conjugate(column_u));
}

#if !FINISHES
ONE_GROUP void linear(long first, global element *a, global element *vectors, global element *bands, global element *products,
                      long n, long k, long groups) {
  local element all[ROWS * GROUP], fans[ROWS * FAN];
  const long group = first + get_group_id(0), matrix = group / groups, top = k + 1 + (group - matrix * groups) * ROWS;
  const int id = get_local_id(0);
  a += matrix * n * n, vectors += matrix * n * n, bands += matrix * 2 * n, products += matrix * 2 * n;
  // The last row of the vectors stays zero, and serves the first step.
  global const element *u = vectors + (k > 0 ? k - 1 : n - 1) * n, *p = k > 0 ? products + (k - 1) % 2 * n : u;

  element sums[ROWS];
  sums[0] = ZERO;
  for (long j = k + id; j < n; j += GROUP) sums[0] = plus_product(sums[0], conjugate(u[j]), p[j]);
  sum_over_group(sums, 1, all, fans);
  const real excess = real_part(sums[0]) / 2;
#define W(j) (p[j] - u[j] * excess)
  const element top_u = u[k], top_w = W(k);
#define COLUMN(j) conjugate(reflected(a[k * n + (j)], top_u, top_w, u[j], W(j)))

  sums[0] = ZERO;
  for (long j = k + 2 + id; j < n; j += GROUP) sums[0] += from_real(squared(COLUMN(j)));
  sum_over_group(sums, 1, all, fans);
  const reflector r = reflector_of(k + 1 < n ? COLUMN(k + 1) : ZERO, real_part(sums[0]));
  if (top == k + 1 && id == 0) bands[k] = COLUMN(k), bands[n + k] = r.image;

  element row_u[ROWS], row_w[ROWS];
#pragma unroll
  for (int i = 0; i < ROWS; i++) {
    const long row = min(top + i, n - 1);
    row_u[i] = u[row], row_w[i] = W(row), sums[i] = ZERO;
  }
  for (long j = k + 1 + id; j < n; j += GROUP) {
    const element column_u = u[j], column_w = W(j), next = j == k + 1 ? r.head : COLUMN(j) * r.scale;
    element x[ROWS];
#pragma unroll
    for (int i = 0; i < ROWS; i++) x[i] = top + i < n ? reflected(a[(top + i) * n + j], row_u[i], row_w[i], column_u, column_w) : ZERO;
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
      if (top + i < n) a[(top + i) * n + j] = x[i];
      sums[i] = plus_product(sums[i], x[i], next);
    }
    if (top == k + 1) vectors[k * n + j] = next;
  }
  sum_over_group(sums, ROWS, all, fans);
#pragma unroll
  for (int i = 0; i < ROWS; i++) {
    if (id == 0 && top + i < n) products[k % 2 * n + top + i] = sums[i];
  }
}
#else
// So many rows are read before any is written, so that the reads overlap.
#define AHEAD 8

ONE_GROUP void linear(long first, global element *a, global element *vectors, global element *bands, global element *products, long n, long k) {
  local element all[GROUP], fans[FAN], us[GROUP], ws[GROUP], nexts[GROUP];
  const long matrix = first + get_group_id(0);
  // From here on, rows and columns count from k.
  const int id = get_local_id(0), size = n - k;
  a += matrix * n * n + k * n + k, vectors += matrix * n * n + k * n + k, bands += matrix * 2 * n + k, products += matrix * 2 * n + k;
  element u = ZERO, p = ZERO;
  if (k > 0 && id < size) u = vectors[id - n], p = products[(k - 1) % 2 * n + id];

  for (int step = 0; step < size; step++) {
    const element own = id >= step && id < size ? a[step * n + id] : ZERO;
    element sum = product(conjugate(u), p);
    sum_over_group(&sum, 1, all, fans);
    const element w = p - u * (real_part(sum) / 2);
    us[id] = u, ws[id] = w;
    barrier(CLK_LOCAL_MEM_FENCE);

    const element column = conjugate(reflected(own, us[step], ws[step], u, w));
    sum = from_real(id > step + 1 ? squared(column) : 0);
    if (id == step + 1) nexts[0] = column;
    sum_over_group(&sum, 1, all, fans);
    const reflector r = reflector_of(step + 1 < size ? nexts[0] : ZERO, real_part(sum));
    u = id <= step || id >= size ? ZERO : id == step + 1 ? r.head : column * r.scale;
    if (id == step) bands[step] = column, bands[n + step] = r.image;
    if (id > step && id < size) vectors[step * n + id] = nexts[id] = u;
    barrier(CLK_LOCAL_MEM_FENCE);

    // The matrix is Hermitian, so a work-item may go down a column, in a slice of its rows.
    const int left = max(size - step - 1, 1), slices = min(GROUP / left, FAN), slice = id / left, j = step + 1 + id % left;
    sum = ZERO;
    for (int start = slice < slices ? step + 1 + slice : size; start < size; start += AHEAD * slices) {
      element x[AHEAD];
#pragma unroll
      for (int i = 0; i < AHEAD; i++) x[i] = start + i * slices < size ? a[(start + i * slices) * n + j] : ZERO;
#pragma unroll
      for (int i = 0; i < AHEAD; i++) {
        const int row = start + i * slices;
        if (row >= size) continue;
        a[row * n + j] = x[i] = reflected(x[i], us[row], ws[row], us[j], ws[j]);
        sum = plus_product(sum, conjugate(x[i]), nexts[row]);
      }
    }
    all[id] = sum;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    p = ZERO;
    for (int s = 0; s < (id > step && id < size ? slices : 0); s++) p += all[s * left + id - step - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
#endif

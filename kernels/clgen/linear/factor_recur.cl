// A work-item takes one line from row done up to row until, counted after the first order rows; see Recur in ir.Linear.

ONE_GROUP void linear(long first, global element *values, global const element *weights, long done, long until, long lines, long order) {
  const long line = first * GROUP + get_global_id(0);
  if (line >= lines) return;
  global element *at = values + (order + done) * lines + line;
  element latest = at[-lines];
  for (long row = done; row < until; row++, at += lines) {
    element sum = *at;
    for (long j = order; j > 1; j--) sum = plus_product(sum, -weights[j - 1], at[-j * lines]);
    *at = latest = plus_product(sum, -weights[0], latest);
  }
}

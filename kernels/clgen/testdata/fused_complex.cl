kernel void fused(Arguments arguments, global const double2 *b0, global double *b1) {
  long item = w[0] + get_global_id(0);
  if (item >= w[1]) return;
  long row = 0, chunk = item;
  bool whole = chunk < w[4];
  c128v v0;
  if (whole) {
    long column = chunk * 4;
    long i0 = column;
    v0 = load_c128(b0, w[11] + i0);
  } else {
    long column = chunk * w[5];
    int4 apart = (int4)(0, 1, 2, 3) * (int)w[6];
    int4 live = apart < (int)min(w[10] - column, (long)INT_MAX);
    apart &= live;
    long4 columns = column + convert_long4(apart);
    long i0 = column;
    v0 = gather_c128(b0 + (w[11] + i0), convert_long4(apart));
  }
  c128v v1 = (c128v){(double4)(as_double(w[15])), (double4)(as_double(w[15 + 1]))};
  c128v v2 = op_mul_c128(v0, v1);
  double4 v3 = op_abs_c128(v2);
  if (whole) {
    long column = chunk * 4;
    long i0 = column;
    store_f64(b1, w[13] + i0, v3);
  } else {
    long column = chunk * w[5];
    int4 apart = (int4)(0, 1, 2, 3) * (int)w[6];
    int4 live = apart < (int)min(w[10] - column, (long)INT_MAX);
    apart &= live;
    long4 columns = column + convert_long4(apart);
    long i0 = column;
    scatter_f64(b1 + (w[13] + i0), convert_long4(apart), live, v3);
  }
}

kernel void fused(Arguments arguments, global float *b1) {
  long item = w[0] + get_global_id(0);
  if (item >= w[1]) return;
  long row = 0, chunk = item;
  bool whole = chunk < w[4];
  float4 v0;
  if (whole) {
    long column = chunk * 4;
    long i0 = column;
    v0 = uniform_run_f32(w[15], w[16], w[11] + i0);
  } else {
    long column = chunk * w[5];
    int4 apart = (int4)(0, 1, 2, 3) * (int)w[6];
    int4 live = apart < (int)min(w[10] - column, (long)INT_MAX);
    apart &= live;
    long4 columns = column + convert_long4(apart);
    long i0 = column;
    v0 = uniform_each_f32(w[15], w[16], w[11] + i0 + convert_long4(apart));
  }
  if (whole) {
    long column = chunk * 4;
    long i0 = column;
    store_f32(b1, w[13] + i0, v0);
  } else {
    long column = chunk * w[5];
    int4 apart = (int4)(0, 1, 2, 3) * (int)w[6];
    int4 live = apart < (int)min(w[10] - column, (long)INT_MAX);
    apart &= live;
    long4 columns = column + convert_long4(apart);
    long i0 = column;
    scatter_f32(b1 + (w[13] + i0), convert_long4(apart), live, v0);
  }
}

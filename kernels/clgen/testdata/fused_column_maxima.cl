kernel void fused(Arguments arguments, global const float *b0, global float *b1) {
  long item = w[0] + get_global_id(0);
  if (item >= w[1]) return;
  long each = 1 * w[2], part = item / each, rest = item - part * each;
  long row = 0, chunk = rest;
  bool whole = chunk < w[4];
  float4 total = (float4)(as_float((uint)w[18]));
  for (long i0 = part; i0 < w[10]; i0 += w[7]) {
    float4 v0;
    if (whole) {
      long column = chunk * 4;
      long i1 = column;
      v0 = load_f32(b0, w[12] + i0 * w[13] + i1);
    } else {
      long column = chunk * w[5];
      int4 apart = (int4)(0, 1, 2, 3) * (int)w[6];
      int4 live = apart < (int)min(w[11] - column, (long)INT_MAX);
      apart &= live;
      long4 columns = column + convert_long4(apart);
      long i1 = column;
      v0 = gather_f32(b0 + (w[12] + i0 * w[13] + i1), convert_long4(apart));
    }
    total = op_maximum_f32(total, v0);
  }
  long column = chunk * w[5];
  int4 apart = (int4)(0, 1, 2, 3) * (int)w[6];
  int4 live = apart < (int)min(w[11] - column, (long)INT_MAX);
  apart &= live;
  long4 columns = column + convert_long4(apart);
  scatter_f32(b1, part * w[11] + row * w[11] + columns, live, total);
}

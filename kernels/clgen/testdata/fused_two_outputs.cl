kernel void fused(Arguments arguments, global const float *b0, global float *b1, global uchar *b2) {
  long item = w[0] + get_global_id(0);
  if (item >= w[1]) return;
  long row = 0, chunk = item;
  bool whole = chunk < w[4];
  float4 v0;
  if (whole) {
    long column = chunk * 4;
    long i0 = column;
    v0 = load_f32(b0, w[11] + i0);
  } else {
    long column = chunk * w[5];
    int4 apart = (int4)(0, 1, 2, 3) * (int)w[6];
    int4 live = apart < (int)min(w[10] - column, (long)INT_MAX);
    apart &= live;
    long4 columns = column + convert_long4(apart);
    long i0 = column;
    v0 = gather_f32(b0 + (w[11] + i0), convert_long4(apart));
  }
  float4 v1 = op_sin_f32(v0);
  float4 v2 = (float4)(as_float((uint)w[17]));
  int4 v3 = op_less_f32(v0, v2);
  if (whole) {
    long column = chunk * 4;
    long i0 = column;
    store_f32(b1, w[13] + i0, v1);
    store_bool(b2, w[15] + i0, v3);
  } else {
    long column = chunk * w[5];
    int4 apart = (int4)(0, 1, 2, 3) * (int)w[6];
    int4 live = apart < (int)min(w[10] - column, (long)INT_MAX);
    apart &= live;
    long4 columns = column + convert_long4(apart);
    long i0 = column;
    scatter_f32(b1 + (w[13] + i0), convert_long4(apart), live, v1);
    scatter_bool(b2 + (w[15] + i0), convert_long4(apart), live, v3);
  }
}

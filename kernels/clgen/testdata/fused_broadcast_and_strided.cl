kernel void fused(Arguments arguments, global const float *b0, global const float *b1, global float *b2) {
  long item = w[0] + get_global_id(0);
  if (item >= w[1]) return;
  long row = mul_hi((ulong)item, (ulong)w[3]), chunk = item - row * w[2];
  if (chunk >= w[2]) row++, chunk -= w[2];
  long i0 = row;
  bool whole = chunk < w[4];
  float4 v0;
  float4 v1;
  if (whole) {
    long column = chunk * 4;
    long i1 = column;
    v0 = gather_f32(b0 + (w[12] + i0 * w[13]), (long4)(0));
    v1 = gather_f32(b1 + (w[15] + i0 * w[16] + i1 * w[17]), (long4)(0, 1, 2, 3) * w[17]);
  } else {
    long column = chunk * w[5];
    int4 apart = (int4)(0, 1, 2, 3) * (int)w[6];
    int4 live = apart < (int)min(w[11] - column, (long)INT_MAX);
    apart &= live;
    long4 columns = column + convert_long4(apart);
    long i1 = column;
    v0 = gather_f32(b0 + (w[12] + i0 * w[13]), (long4)(0));
    v1 = gather_f32(b1 + (w[15] + i0 * w[16] + i1 * w[17]), convert_long4(apart) * w[17]);
  }
  float4 v2 = op_add_f32(v0, v1);
  if (whole) {
    long column = chunk * 4;
    long i1 = column;
    store_f32(b2, w[18] + i0 * w[19] + i1, v2);
  } else {
    long column = chunk * w[5];
    int4 apart = (int4)(0, 1, 2, 3) * (int)w[6];
    int4 live = apart < (int)min(w[11] - column, (long)INT_MAX);
    apart &= live;
    long4 columns = column + convert_long4(apart);
    long i1 = column;
    scatter_f32(b2 + (w[18] + i0 * w[19] + i1), convert_long4(apart), live, v2);
  }
}

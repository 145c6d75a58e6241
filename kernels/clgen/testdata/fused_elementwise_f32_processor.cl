kernel void fused(Arguments arguments, global const float *b0, global float *b1) {
  long item = w[0] + get_global_id(0);
  if (item >= w[1]) return;
  long row = 0, chunk = item;
  bool whole = chunk < w[4];
  float8 v0;
  if (whole) {
    long column = chunk * 8;
    long i0 = column;
    v0 = load_f32(b0, w[11] + i0);
  } else {
    long column = chunk * w[5];
    int8 apart = (int8)(0, 1, 2, 3, 4, 5, 6, 7) * (int)w[6];
    int8 live = apart < (int)min(w[10] - column, (long)INT_MAX);
    apart &= live;
    long8 columns = column + convert_long8(apart);
    long i0 = column;
    v0 = gather_f32(b0 + (w[11] + i0), convert_long8(apart));
  }
  float8 v1 = (float8)(as_float((uint)w[15]));
  float8 v2 = op_mul_f32(v0, v1);
  if (whole) {
    long column = chunk * 8;
    long i0 = column;
    store_f32(b1, w[13] + i0, v2);
  } else {
    long column = chunk * w[5];
    int8 apart = (int8)(0, 1, 2, 3, 4, 5, 6, 7) * (int)w[6];
    int8 live = apart < (int)min(w[10] - column, (long)INT_MAX);
    apart &= live;
    long8 columns = column + convert_long8(apart);
    long i0 = column;
    scatter_f32(b1 + (w[13] + i0), convert_long8(apart), live, v2);
  }
}

kernel void fused(Arguments arguments, global const float *b0, global float *b1) {
  const int size = 1, self = 0;
  long team = w[0] + (get_global_id(0) >> w[9]), part = team;
  float8 identity = (float8)(as_float((uint)w[15])), total = identity;
  long end = team < w[1] ? min((part + 1) * w[8], w[2]) : 0;
  for (long chunk = part * w[8] + self; chunk < end; chunk += size) {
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
    float8 value = v0;
    if (!whole) {
      long column = chunk * w[5];
      int8 apart = (int8)(0, 1, 2, 3, 4, 5, 6, 7) * (int)w[6];
      int8 live = apart < (int)min(w[10] - column, (long)INT_MAX);
      apart &= live;
      long8 columns = column + convert_long8(apart);
      value = select(identity, value, live);
    }
    total = op_add_f32(total, value);
  }
  total = op_add_f32(total, total.s45670123);
  total = op_add_f32(total, total.s23016745);
  total = op_add_f32(total, total.s10325476);
  if (self != 0 || team >= w[1]) return;
  scatter_f32(b1, (long8)(team), (int8)(0, 1, 2, 3, 4, 5, 6, 7) == 0, total);
}

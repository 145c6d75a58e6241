kernel void fused(Arguments arguments, global const float *b0, global float *b1) {
  local float tree[256];
  const int id = get_local_id(0), size = 1 << w[9], self = id & (size - 1);
  long team = w[0] + (get_global_id(0) >> w[9]), part = team;
  float4 identity = (float4)(as_float((uint)w[15])), total = identity;
  long end = team < w[1] ? min((part + 1) * w[8], w[2]) : 0;
  for (long chunk = part * w[8] + self; chunk < end; chunk += size) {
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
    float4 value = v0;
    if (!whole) {
      long column = chunk * w[5];
      int4 apart = (int4)(0, 1, 2, 3) * (int)w[6];
      int4 live = apart < (int)min(w[10] - column, (long)INT_MAX);
      apart &= live;
      long4 columns = column + convert_long4(apart);
      value = select(identity, value, live);
    }
    total = op_add_f32(total, value);
  }
  total = op_add_f32(total, total.s2301);
  total = op_add_f32(total, total.s1032);
  for (int half_size = size / 2; half_size > 0; half_size /= 2) {
    if (self >= half_size && self < 2 * half_size) tree[id] = total.s0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (self < half_size) total = op_add_f32(total, (float4)(tree[id + half_size]));
  }
  if (self != 0 || team >= w[1]) return;
  scatter_f32(b1, (long4)(team), (int4)(0, 1, 2, 3) == 0, total);
}
